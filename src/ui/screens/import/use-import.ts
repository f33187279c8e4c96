import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { EntityView } from "../../../protocol/app.ts";
import { USUAL_ENCODINGS } from "../../../protocol/encodings.ts";
import type { ImportColumn, ImportPreview } from "../../../protocol/transfer.ts";
import { type Parameters, request } from "../../data/request.ts";

export const LEAVE_OUT = "-";

/** The parameters that a person can answer by choosing. */
export const SETTINGS = [
  "sheet",
  "encoding",
  "header_row",
  "first_row",
  "last_row",
  "date_order",
  "years_from",
  "decimal",
] as const;

export type Setting = (typeof SETTINGS)[number];

/** What the file leaves open. It stays on the screen once it is answered, so that the answer can be changed. */
export interface Question {
  readonly setting: Setting;
  readonly values: readonly string[];
  readonly answer?: string;
}

const OFFERS = ["create_missing", "empty", "short_rows"] as const;

/** What would settle a fault if the person agrees to it. It too stays on the screen. */
export interface Offer {
  readonly parameter: (typeof OFFERS)[number];
  readonly value: string;
  readonly isTaken: boolean;
}

export interface ChosenFile {
  readonly name: string;
  /** A copy, so that what is imported is what was checked, even if the file is saved again in between. */
  readonly bytes: Blob;
  readonly key: string;
}

export interface Import {
  readonly preview: ImportPreview | undefined;
  readonly checking: boolean;
  readonly error: unknown;
  /** By column: a target's path, or `LEAVE_OUT`. */
  readonly targets: readonly string[];
  readonly updateBy: string;
  readonly questions: readonly Question[];
  readonly offers: readonly Offer[];
  /** What imports the file as it was checked. */
  readonly query: Parameters;
  match(column: number, target: string): void;
  setUpdateBy(field: string): void;
  answer(question: Question, value: string): void;
  toggle(offer: Offer): void;
}

/** They outlast the file, since the next is mostly the same one, mended. */
interface Choices {
  /** By `nameOf` the column, which may stand elsewhere in the next file. */
  readonly matches: ReadonlyMap<string, string>;
  readonly updateBy: string;
  readonly answered: readonly (Question & { readonly file?: string })[];
  readonly taken: readonly Offer[];
}

/** Kept for another file, these would cut off its added rows or garble its text, so it is asked about afresh. */
const ABOUT_ONE_FILE: readonly Setting[] = ["header_row", "first_row", "last_row", "encoding"];

export const importPath = ({ slug }: EntityView): string => `/import/${encodeURIComponent(slug)}`;

/** Every change of a choice rehearses the whole import on the server. */
export function useImport(entity: EntityView, file: ChosenFile | undefined): Import {
  const [choices, setChoices] = useState<Choices>({ matches: new Map(), updateBy: "", answered: [], taken: [] });
  const { matches, updateBy, taken } = choices;
  const answered = choices.answered.filter((one) => !ABOUT_ONE_FILE.includes(one.setting) || one.file === file?.key);
  const answers = Object.fromEntries(answered.map(({ setting, answer }) => [setting, answer]));

  // The matches go by position, so they can be sent only once a first check has shown this table's headers.
  const table = JSON.stringify([file?.key, answers.sheet, answers.encoding, answers.header_row]);
  const [seen, setSeen] = useState<{ table: string; columns: readonly ImportColumn[] }>();
  const known = seen?.table === table ? seen.columns : undefined;
  const agreed = Object.fromEntries(
    OFFERS.map((name) => [name, taken.filter(({ parameter }) => parameter === name).map(({ value }) => value)]),
  );
  const query = { ...answers, ...agreed, update_by: updateBy, columns: known && matchedColumns(known, matches) };

  const checked = useQuery({
    queryKey: ["import", table, query],
    queryFn: ({ signal }) =>
      request<ImportPreview>("POST", `${importPath(entity)}/preview`, { query, body: file?.bytes, signal }),
    enabled: file !== undefined,
    placeholderData: (earlier, asked) => (asked?.queryKey[1] === table ? earlier : undefined),
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    gcTime: 0,
  });
  const preview = checked.data;
  const columns = preview?.columns ?? [];
  if (known === undefined && columns.length > 0) setSeen({ table, columns });
  const pending = checked.isPlaceholderData ? matches : undefined;
  const targets = columns.map(({ target }, at) => pending?.get(nameOf(columns, at)) ?? target ?? LEAVE_OUT);

  const questions = SETTINGS.flatMap((setting): Question[] => {
    const values = preview?.faults.find(({ remedy }) => remedy?.parameter === setting)?.remedy?.values;
    const earlier = answered.find((one) => one.setting === setting);
    // A sheet that was chosen for the last file may be missing from this one.
    if (values && (earlier === undefined || setting === "sheet")) return [{ setting, values }];
    return earlier ? [earlier] : foundOut(setting, preview);
  });
  const offered = OFFERS.flatMap((parameter) => {
    const remedies = preview?.faults.flatMap(({ remedy }) => (remedy?.parameter === parameter ? remedy.values : []));
    return [...new Set(remedies)].map((value): Offer => ({ parameter, value, isTaken: false }));
  });
  const offers = [...taken, ...offered.filter((one) => !taken.some((other) => isSame(one, other)))];
  const withTarget = (column: number, target: string): Choices["matches"] => {
    const others = [...matches].filter(([, other]) => other === LEAVE_OUT || fieldIn(other) !== fieldIn(target));
    return new Map([...others, [nameOf(columns, column), target]]);
  };

  return {
    preview,
    checking: checked.isFetching,
    error: checked.error,
    targets,
    updateBy,
    questions,
    offers,
    query: { ...query, columns: targets },
    match(column, target) {
      const losesKey = targets[column] === updateBy && target !== updateBy;
      setChoices({ ...choices, matches: withTarget(column, target), updateBy: losesKey ? "" : updateBy });
    },
    setUpdateBy(field) {
      const column = columns.findIndex(({ suggested }) => suggested === field);
      const isPassedOver = !targets.includes(field) && matches.has(nameOf(columns, column));
      setChoices({ ...choices, updateBy: field, matches: isPassedOver ? withTarget(column, field) : matches });
    },
    answer(question, answer) {
      const others = answered.filter(({ setting }) => setting !== question.setting);
      setChoices({ ...choices, answered: [...others, { ...question, answer, file: file?.key }] });
    },
    toggle(offer) {
      const others = taken.filter((other) => !isSame(offer, other));
      setChoices({ ...choices, taken: offer.isTaken ? others : [...others, { ...offer, isTaken: true }] });
    },
  };
}

const isSame = (one: Offer, other: Offer): boolean => one.parameter === other.parameter && one.value === other.value;

/** The encoding and the header are found out and may be wrong, so they can always be changed. */
function foundOut(setting: Setting, preview: ImportPreview | undefined): Question[] {
  const { encoding, header_row: row } = preview ?? {};
  if (setting === "encoding" && encoding !== undefined) {
    return [{ setting, values: [...new Set([encoding, ...USUAL_ENCODINGS])], answer: encoding }];
  }
  if (setting !== "header_row" || row === undefined) return [];
  return [{ setting, values: Array.from({ length: row + 11 }, (_, number) => String(number)), answer: String(row) }];
}

/** It holds the position where the header is blank or repeated. */
const nameOf = (columns: readonly ImportColumn[], at: number): string => columns[at]?.header ?? "";

/** Nothing while no column was matched by hand. The others keep the field that their header names, if that is free. */
function matchedColumns(columns: readonly ImportColumn[], matches: Choices["matches"]): string[] | undefined {
  const chosen = columns.map((_, at) => matches.get(nameOf(columns, at)));
  const taken = new Set(chosen.flatMap((target) => (target === undefined ? [] : fieldIn(target))));
  if (taken.size === 0) return undefined;
  return columns.map(
    ({ suggested = LEAVE_OUT }, at) => chosen[at] ?? (taken.has(fieldIn(suggested)) ? LEAVE_OUT : suggested),
  );
}

const fieldIn = (target: string): string | undefined => target.split(".")[0];
