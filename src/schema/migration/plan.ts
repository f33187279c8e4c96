/** What a migration does, in plain words, and what it found in the data. */
export interface Plan {
  readonly steps: string[];
  /** Values that would be lost or altered. They stop the migration unless that is allowed. */
  readonly losses: Finding[];
  /** These stop it in any case. */
  readonly obstacles: Finding[];
  /** These stop nothing: recomputed values, records that break a new rule, timers that fire at once. */
  readonly warnings: Finding[];
}

export interface Finding {
  readonly entity?: string;
  /** What is counted, unless it is records. */
  readonly noun?: "call";
  readonly field?: string;
  /** A sentence without its full stop, which the records follow. */
  readonly message: string;
  /** Of the records concerned. */
  readonly count: number;
  /** The first few of them. */
  readonly ids: readonly number[];
  /** What becomes of the values of the first few, where values change. */
  readonly samples?: readonly Sample[];
  readonly hint?: string;
}

/** Values are short texts, and `""` is empty. */
export interface Sample {
  readonly id: number;
  readonly before: string;
  readonly after: string;
}

export const emptyPlan = (): Plan => ({ steps: [], losses: [], obstacles: [], warnings: [] });

const SAMPLES = 10;
const PRINTED_SAMPLES = 3;

/** Counts records, and remembers the first few. */
export class Tally {
  #count = 0;
  readonly #ids: number[] = [];
  readonly #samples: Sample[] = [];

  get isEmpty(): boolean {
    return this.#count === 0;
  }

  add(id: number, change?: () => Omit<Sample, "id">): void {
    this.#count += 1;
    if (this.#ids.length === SAMPLES) return;
    this.#ids.push(id);
    if (change) this.#samples.push({ id, ...change() });
  }

  /** Adds a finding to the list, unless no record was counted. */
  report(findings: Finding[], about: Omit<Finding, "count" | "ids" | "samples">): void {
    const samples = this.#samples.length > 0 ? { samples: this.#samples } : {};
    if (this.#count > 0) findings.push({ ...about, count: this.#count, ids: this.#ids, ...samples });
  }
}

/** A tally for each of several causes. */
export class Tallies extends Map<string, Tally> {
  add(cause: string, ...record: Parameters<Tally["add"]>): void {
    const tally = this.get(cause) ?? new Tally();
    tally.add(...record);
    this.set(cause, tally);
  }
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function sentenceOf({ message, count, ids, hint, noun }: Finding): string {
  const advice = hint === undefined ? "" : ` ${hint}`;
  if (count === 0) return `${message}.${advice}`;
  const samples = `${count === 1 ? "id" : "ids"} ${ids.join(", ")}${count > ids.length ? ", …" : ""}`;
  return `${message}: ${counted(count, noun ?? "record")} (${samples}).${advice}`;
}

/** The sentence, with a line for each of the first samples. */
export function describeFinding(finding: Finding): string {
  const quoted = (text: string): string => (text === "" ? "empty" : `“${text}”`);
  const samples = (finding.samples ?? []).slice(0, PRINTED_SAMPLES);
  const lines = samples.map(({ id, before, after }) => `      id ${id}: ${quoted(before)} becomes ${quoted(after)}`);
  return [sentenceOf(finding), ...lines].join("\n");
}

export const section = (heading: string, items: readonly string[]): string[] =>
  items.length === 0 ? [] : [heading, ...items.map((item) => `  - ${item}`)];

/** `command` is the one that takes `--allow-loss`. */
export const refusalText = ({ obstacles, losses }: Plan, command: string): string =>
  [
    ...section("The stored data cannot move to this specification:", obstacles.map(describeFinding)),
    ...section("Moving the stored data to this specification would lose or alter values:", losses.map(describeFinding)),
    obstacles.length > 0
      ? "Nothing was changed."
      : `Nothing was changed. To give these values up, run \`${command}\` with --allow-loss.`,
  ].join("\n");
