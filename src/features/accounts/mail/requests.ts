import type { Application } from "../../../engine/context/application.ts";
import { refused } from "../../../engine/context/refusal.ts";
import { fold } from "../../../expr/text.ts";
import { isEmailAddress } from "../../../expr/text-format.ts";
import { HOUR_MS } from "../../../expr/zone.ts";
import { msg } from "../../../messages/message.ts";
import { plainAddress } from "../account.ts";
import { countAgainstLimits, counterLock, type RateLimit, requireWithinLimits } from "../rate-limits.ts";
import { requireSignUp } from "../registration/sign-up.ts";
import { digestOf } from "../tokens.ts";
import type { AccountMailer } from "./mailer.ts";
import { type MailPurpose, queueMail } from "./queue.ts";

// What anyone may ask for. Until the answer has left, nothing here looks at whether the address has an account.

const MOST_FOR_ADDRESS = 5;
const MOST_FOR_CLIENT = 50;

export interface MailRequest {
  readonly email: string;
  readonly client: string;
  /** Where the link leads. */
  readonly origin: string;
}

export function requestReset(app: Application, mailer: AccountMailer, request: MailRequest): Promise<void> {
  return askFor("reset", app, mailer, request);
}

/** No `User` is created, and no password chosen, until whoever reads the mail follows its link. */
export async function requestSignUp(app: Application, mailer: AccountMailer, request: MailRequest): Promise<void> {
  await requireSignUp(app);
  await askFor("sign-up", app, mailer, request);
}

/** A new link leaves earlier ones valid, so using up an address's allowance does not keep its owner out. */
async function askFor(
  purpose: MailPurpose,
  { database, clock, language }: Application,
  mailer: AccountMailer,
  request: MailRequest,
): Promise<void> {
  const email = plainAddress(request.email);
  if (!isEmailAddress(email)) throw refused("INVALID_VALUE", msg("account.email"), "email");
  const limits: RateLimit[] = [
    { digest: digestOf("mail to", fold(email)), most: MOST_FOR_ADDRESS, windowMs: HOUR_MS },
    { digest: digestOf("mail for", request.client), most: MOST_FOR_CLIENT, windowMs: HOUR_MS },
  ];
  const locks = limits.map(({ digest }) => counterLock(digest));
  await database.transaction(async (transaction) => {
    await requireWithinLimits(transaction, limits, clock.now(), msg("account.tooManyMails"));
    await countAgainstLimits(transaction, limits, clock.now());
    await queueMail(transaction, { purpose, email, user: null, origin: request.origin, language }, clock.now());
  }, locks);
  mailer.wake();
}
