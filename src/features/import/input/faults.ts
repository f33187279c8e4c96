import { type Fault, fault, Refused } from "../../../engine/context/refusal.ts";
import { InvalidValue } from "../../../expr/value.ts";
import { type Message, msg } from "../../../messages/message.ts";
import type { BuiltInCode } from "../../../model/errors.ts";
import type { ImportOptions } from "./options.ts";

/** The option that would settle a fault. Each front end has its own way to name it. */
export interface OptionHint {
  readonly option: Exclude<keyof ImportOptions, "columns" | "dryRun">;
  /** Those that could be right. */
  readonly values: readonly string[];
}

export interface ImportFault extends Fault {
  /** As a spreadsheet counts, with the header and blank rows. In JSON, the record's position. */
  readonly row?: number;
  /** The header, as the file has it. */
  readonly column?: string;
  readonly value?: string;
  readonly remedy?: OptionHint;
}

/** Nothing was imported. */
export class ImportRefused extends Refused {
  declare readonly faults: readonly ImportFault[];
  /** Whether the import went on to the end of the file, so that these faults are all there are. */
  readonly complete: boolean;

  constructor(faults: readonly ImportFault[], complete = true) {
    super(faults);
    this.complete = complete;
  }
}

type Details = Pick<ImportFault, "row" | "column" | "value" | "remedy">;

export const importFault = (code: BuiltInCode, message: Message, details: Details = {}): ImportFault => ({
  ...fault(code, message),
  ...details,
});

export const unreadable = (message: Message, details?: Details): ImportRefused =>
  new ImportRefused([importFault("BAD_REQUEST", message, details)]);

export const tooLarge = (message: Message, details?: Details): ImportRefused =>
  new ImportRefused([importFault("TOO_LARGE", message, details)]);

/** A cell whose meaning an option would settle. */
export class Ambiguous extends InvalidValue {
  readonly remedy: OptionHint;

  constructor(reason: Message, remedy: OptionHint) {
    super(reason);
    this.remedy = remedy;
  }
}

/** It is about the whole import, and so no fault of one row. */
export const endsImport = ({ faults }: Refused): boolean =>
  faults.some(({ code }) => code === "TOO_LARGE" || code === "BUSY");

export const lacksColumn = ({ code, field, column }: ImportFault): boolean =>
  code === "REQUIRED" && field !== undefined && column === undefined;

const MOST_FAULTS = 1_000;

/** Collects faults, so that one run can tell of many. It ends the import once there are too many to be of use. */
export class FaultList {
  readonly #faults: ImportFault[] = [];
  readonly #asked = new Set<string>();

  get isEmpty(): boolean {
    return this.#faults.length === 0;
  }

  add(found: ImportFault): void {
    // A name that fits no record may be a mistake rather than a new one, so each is told.
    if ((found.remedy && found.remedy.option !== "createMissing") || lacksColumn(found)) {
      // One answer settles it for every row.
      const question = JSON.stringify([found.field, found.column, found.remedy?.option]);
      if (this.#asked.has(question)) return;
      this.#asked.add(question);
    }
    if (this.#faults.push(found) >= MOST_FAULTS) throw new ImportRefused(this.#inRowOrder(), false);
  }

  refuseAny(): void {
    if (!this.isEmpty) throw new ImportRefused(this.#inRowOrder());
  }

  #inRowOrder(): ImportFault[] {
    const last = Number.MAX_SAFE_INTEGER;
    return this.#faults.toSorted((one, other) => (one.row ?? last) - (other.row ?? last));
  }
}

/** `row 3, column “Amount”, value “12,x”`, or as much of that as is known. */
export function placeOf({ row, column, value }: ImportFault): Message[] {
  const parts = [
    row && msg("import.row", { row }),
    column && msg("import.column", { column }),
    value && msg("import.value", { value }),
  ];
  return parts.filter((part) => typeof part === "object");
}
