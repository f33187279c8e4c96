export const DECIMAL_MARKS = ["point", "comma"] as const;
export const DATE_ORDERS = ["dmy", "mdy", "ymd"] as const;

export type DecimalMark = (typeof DECIMAL_MARKS)[number];
export type DateOrder = (typeof DATE_ORDERS)[number];

/** What a file may leave open. Each is found out where it is absent, or else asked for. */
export interface FileOptions {
  readonly encoding?: string;
  readonly delimiter?: string;
  readonly sheet?: string;
  /** Or `NO_HEADER`. */
  readonly headerRow?: number;
  readonly firstRow?: number;
  readonly lastRow?: number;
  readonly decimal?: DecimalMark;
  readonly dateOrder?: DateOrder;
  /** The first of the hundred years that a two-digit year can stand for. */
  readonly yearsFrom?: number;
  /** What stands for no value, such as `NA`, where a number, a date or a time belongs. */
  readonly empty?: readonly string[];
  /** The cells that a CSV row lacks at its end are blank. */
  readonly shortRows?: "fill";
}

export interface ImportOptions extends FileOptions {
  /** By the name of a column: a field, `owner.email` for a reference that is given by that field, or `LEAVE_OUT`. */
  readonly mapping?: ReadonlyMap<string, string>;
  /** The same by position, for every column. */
  readonly columns?: readonly string[];
  /** A row whose value in this field a record already has changes that record. */
  readonly updateBy?: string;
  /** References whose records are created where none has the name in the cell. */
  readonly createMissing?: readonly string[];
  readonly dryRun?: boolean;
}

export const LEAVE_OUT = "-";

export const NO_HEADER = 0;

const MB = 1024 * 1024;

export interface FileLimits {
  readonly bytes: number;
  /** Of all the parts of a workbook, unpacked. */
  readonly unpackedBytes: number;
  /** Of a workbook's table of texts, which is the only part that is held in memory. */
  readonly sharedTextBytes: number;
}

export const COMMAND_LINE_LIMITS: FileLimits = {
  bytes: 1024 * MB,
  unpackedBytes: 1024 * MB,
  sharedTextBytes: 128 * MB,
};

export const UPLOAD_LIMITS: FileLimits = { bytes: 8 * MB, unpackedBytes: 64 * MB, sharedTextBytes: 32 * MB };

export const MOST_COLUMNS = 1_000;
export const MOST_ROW_BYTES = 16 * MB;

export const inMegabytes = (bytes: number): number => bytes / MB;
