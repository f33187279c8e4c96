import { hash, verify } from "@node-rs/argon2";
import { refused } from "../refusal.ts";

const SHORTEST = 8;
const LONGEST = 256;

/** OWASP's recommendation for argon2id, which is the library's default algorithm. */
const COST = { memoryCost: 19_456, timeCost: 2, parallelism: 1 };

/** No password matches it, and finding that out takes as long as for a real hash. */
const DUMMY_HASH = `$argon2id$v=19$m=${COST.memoryCost},t=${COST.timeCost},p=${COST.parallelism}$${"A".repeat(22)}$${"A".repeat(43)}`;

/** Node has four threads for all such work, and file access and DNS need them too. */
const MOST_RUNNING = 2;
const MOST_WAITING = 500;

let running = 0;
const waiting: (() => void)[] = [];

async function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  if (running < MOST_RUNNING) running++;
  else if (waiting.length < MOST_WAITING) await new Promise<void>((resolve) => waiting.push(resolve));
  else throw refused("BUSY", "Too many people are signing in. Try again in a moment.");
  try {
    return await work();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else running--;
  }
}

/** Refuses a password that is too short or too long. */
export async function hashNewPassword(password: string): Promise<string> {
  // Keyboards differ in how they compose accents.
  const normal = password.normalize("NFC");
  const { length } = [...normal.slice(0, 2 * LONGEST + 1)];
  if (length < SHORTEST || length > LONGEST) {
    throw refused("INVALID_VALUE", `A password must have ${SHORTEST} to ${LONGEST} characters.`, "password");
  }
  return inTurn(() => hash(normal, COST));
}

/** Takes as long without a stored hash as with one, so that the time does not tell who has an account. */
export async function passwordMatches(stored: string | undefined, password: string): Promise<boolean> {
  const matches = await inTurn(() => verify(stored ?? DUMMY_HASH, password.normalize("NFC")));
  return matches && stored !== undefined;
}
