import fc from "fast-check";

/** `npm run drills` sets this. `npm test` runs the same drills, briefly. */
const FULL = process.env.NINEFOLD_DRILLS === "full";

export const scaled = <Value>(short: Value, full: Value): Value => (FULL ? full : short);

export const SEED = Number(process.env.NINEFOLD_SEED ?? 9);

export const TIME_LIMIT = { timeout: scaled(300_000, 3_600_000) };

export const samples = <Value>(arbitrary: fc.Arbitrary<Value>, count: number): Value[] =>
  fc.sample(arbitrary, { seed: SEED, numRuns: count });

/** What a drill has measured. */
export function report(line: string): void {
  if (FULL) process.stdout.write(`   ${line}\n`);
}

export function count(counts: Record<string, number>, key: string): void {
  counts[key] = (counts[key] ?? 0) + 1;
}
