import type { AriaAttributes, ChangeEvent, ComponentProps, ReactNode } from "react";

// Entities

/** `ninefold types` fills this in. Until then, any name of an entity or a field passes. */
// biome-ignore lint/suspicious/noEmptyInterface: declarations are merged into it
export interface Entities {}

export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json };

/** The value of a `file` or `image` field. Its bytes are at `/api/files/{id}`. */
export type StoredFile = { readonly id: string; readonly name: string; readonly size: number; readonly type: string };

interface UnknownEntity {
  record: { readonly id: number; readonly [field: string]: Json };
  values: { readonly [field: string]: Json | undefined };
  references: unknown;
  actions: { [action: string]: UnknownEntity["values"] };
}

export type EntityName = [keyof Entities] extends [never] ? string : keyof Entities;

type Declared<E, Part extends keyof UnknownEntity> = E extends keyof Entities
  ? Entities[E][Part & keyof Entities[E]]
  : UnknownEntity[Part];

export type FieldName<E> = keyof Declared<E, "record"> & string;

/** A field, or a dotted path through references. */
export type FieldPath<E> = FieldName<E> | `${keyof Declared<E, "references"> & string}.${string}`;

type Head<Path> = Path extends `${infer First}.${string}` ? First : Path;
type Tail<Path, First> = Path extends `${First & string}.${infer Rest}` ? Rest : never;
type Target<E, F> = Declared<E, "references">[F & keyof Declared<E, "references">];
type Expanded<Value, Inner> = Value extends readonly number[]
  ? readonly (Inner | number)[]
  : Value extends number
    ? Inner | number
    : Value;

/**
 * A record as the API gives it: money and decimals are strings, a reference is an id, and empty is `null`. A field is
 * absent if the visitor may not read it. An expanded reference stays an id if they may not read its record.
 */
export type RecordOf<E, Fields = FieldName<E>, Expand = never> = {
  readonly [F in keyof Declared<E, "record"> as F extends Fields | Head<Expand> | "id" | "version"
    ? F
    : never]: F extends Head<Expand>
    ? Expanded<Declared<E, "record">[F], RecordOf<Target<E, F>, FieldName<Target<E, F>>, Tail<Expand, F>>>
    : Declared<E, "record">[F];
} & {
  readonly id: number;
  /** The record's name, if it has one. */
  readonly _title: string | null;
  /** Those that the visitor can take now: from `useRecord`, and from `useRecords` with `actions: true`. */
  readonly _actions?: readonly ActionName<E>[];
};

/** What a write may give. */
export type ValuesOf<E> = Declared<E, "values">;

export type ActionName<E> = keyof Declared<E, "actions"> & string;

/** What an action asks for. */
export type AsksOf<E, Action extends ActionName<E>> = Declared<E, "actions">[Action];

// Reading

/** `null` and `undefined` are `empty`, and a record is its id. */
export type FilterValue =
  string | number | boolean | null | undefined | Date | Filter | { readonly id: number } | readonly FilterValue[];

/** A condition whose values cannot change its meaning. Only `filter` makes one. */
export interface Filter {
  readonly [Symbol.toStringTag]: "Filter";
  toString(): string;
}

/** filter`project = ${project} and day >= ${monday} and description contains ${typed}` */
export function filter(parts: TemplateStringsArray, ...values: readonly FilterValue[]): Filter;

/** A condition in the expression language, or fields with the values that they must have. A list means any of them. */
export type Where<E> = string | Filter | { readonly [Path in FieldPath<E>]?: FilterValue };

type SortKey<E> = FieldPath<E> | `-${FieldPath<E>}`;

export interface Scope<E> {
  readonly where?: Where<E>;
  /** Words to search for. */
  readonly q?: string;
  /** Only the records that wait for the visitor. */
  readonly waiting?: boolean;
  /** While it is false, nothing is read. */
  readonly enabled?: boolean;
}

export interface RecordsQuery<E, Fields = FieldName<E>, Expand = never> extends Scope<E> {
  /** `"-day"` or `["project.name", "-day"]`. The default is the newest first. */
  readonly sort?: SortKey<E> | `${SortKey<E>},${string}` | readonly SortKey<E>[];
  /** The default is all that the visitor may read. */
  readonly fields?: readonly Fields[];
  /** References and lists to be given as records in place of ids. */
  readonly expand?: readonly Expand[];
  /** Without it, `items` are all the records that match, and the hook throws if there are over 10,000. */
  readonly limit?: number;
  /** Adds `_actions` to each record. */
  readonly actions?: boolean;
  readonly count?: boolean;
}

/** Why a read or a write failed, in words for the visitor. */
export interface Failure {
  /** One of the API's or the specification's codes, or `UNREACHABLE` if no answer came. */
  readonly code: string;
  readonly message: string;
  /** By field, the messages that are about one. */
  readonly fields: { readonly [field: string]: string | undefined };
}

export interface ReadState {
  /** The first answer to this query has yet to come. */
  readonly isLoading: boolean;
  readonly error: Failure | undefined;
}

export interface RecordsResult<Item> extends ReadState {
  readonly items: readonly Item[];
  /** More records match than `limit` lets through. */
  readonly hasMore: boolean;
  /** Of all that match, with `count: true`. */
  readonly count: number | undefined;
}

/** The records that match and that the visitor may read. They stay up to date, whoever changes them. */
export function useRecords<
  E extends EntityName,
  Fields extends FieldName<E> = FieldName<E>,
  Expand extends FieldPath<E> = never,
>(entity: E, query?: RecordsQuery<E, Fields, Expand> | string | Filter): RecordsResult<RecordOf<E, Fields, Expand>>;

/** One record, kept up to date. Without an id, nothing is read. */
export function useRecord<E extends EntityName, Expand extends FieldPath<E> = never>(
  entity: E,
  id: number | null | undefined,
  options?: { readonly expand?: readonly Expand[] },
): ReadState & { readonly record: RecordOf<E, FieldName<E>, Expand> | undefined };

export interface TotalsQuery<E> extends Scope<E> {
  /** `"sum(length)"`, or `avg`, `min` or `max`. The default is `"count"`. */
  readonly value?: string;
  /** `"project"`, `"month of day"`, or two of those. */
  readonly by?: string | readonly string[];
}

export interface Total {
  /** One for each `by`. */
  readonly keys: readonly Json[];
  /** For each key that is a record, its name. */
  readonly titles: readonly (string | null)[];
  readonly value: string | number | null;
}

export interface TotalsResult extends ReadState {
  readonly items: readonly Total[];
  /** The one total of a query without `by`. */
  readonly value: Total["value"] | undefined;
}

/** Totals that the server works out over all matching records, kept up to date. */
export function useTotals<E extends EntityName>(entity: E, query?: TotalsQuery<E>): TotalsResult;

/** What the page's `filter` rows ask of this entity's records, to be given as `where` or put into a `filter`. */
export function usePageFilter(entity: EntityName): Filter;

export interface User {
  readonly id: number;
  readonly name: string | null;
  readonly email: string;
  readonly roles: readonly string[];
}

/** The visitor, or `null` if they are signed out. */
export function useUser(): User | null;

// Writing

export type Outcome<Item> =
  | { readonly ok: true; readonly record: Item; readonly error?: undefined }
  | { readonly ok: false; readonly record?: undefined; readonly error: Failure };

/** A record's id, or the record. Then the write is refused as `STALE` if someone has changed it since it was read. */
export type RecordOrId = number | { readonly id: number; readonly version?: number };

/** It is only the id if the visitor may not read the record. */
type Written<E> = Promise<Outcome<Partial<RecordOf<E>> & { readonly id: number }>>;

/** A refusal does not throw. When a write resolves, every hook on the page has the new data. */
export interface WriteState {
  /** One of these writes is under way. */
  readonly isPending: boolean;
  /** Of the last write, until the next one starts. */
  readonly error: Failure | undefined;
}

export interface Mutations<E> extends WriteState {
  create(values: ValuesOf<E>): Written<E>;
  update(record: RecordOrId, values: ValuesOf<E>): Written<E>;
  remove(record: RecordOrId): Promise<Outcome<undefined>>;
  /** Takes an action. It does not ask the action's `Confirm`. */
  act<Action extends ActionName<E>>(record: RecordOrId, action: Action, asks?: AsksOf<E, Action>): Written<E>;
}

export function useMutations<E extends EntityName>(entity: E): Mutations<E>;

/** A write as `POST /api/batch` takes it. */
export interface BatchRequest {
  readonly method: "POST" | "PATCH" | "DELETE";
  /** `/api/records/entry/7` */
  readonly path: string;
  readonly body?: { readonly [field: string]: Json | undefined };
  readonly version?: number;
}

export type BatchOutcome =
  | { readonly ok: true; readonly results: readonly Json[]; readonly error?: undefined }
  | { readonly ok: false; readonly results?: undefined; readonly error: Failure };

export interface Application extends WriteState {
  /** Takes an action of the application itself. It does not ask the action's `Confirm`. */
  act(action: string, asks?: { readonly [name: string]: Json }): Promise<Outcome<undefined>>;
  /** Stores all of these writes, or none. */
  batch(requests: readonly BatchRequest[]): Promise<BatchOutcome>;
}

/** The writes that are about no single record. */
export function useApplication(): Application;

// Text and dates

type Blank = null | undefined;

/** Values as the reader's language and the application's `CURRENCY` and `TIME_ZONE` write them. An empty value gives `""`. */
export interface Format {
  /** Any field as plain text: a choice by its label, a reference by its name. */
  field<E extends EntityName>(entity: E, record: { readonly id: number }, field: FieldPath<E>): string;
  number(value: string | number | Blank): string;
  money(value: string | number | Blank): string;
  date(day: string | Blank, options?: Intl.DateTimeFormatOptions): string;
  datetime(instant: string | Blank): string;
  /** Of `"09:30"`, or of a datetime. */
  time(time: string | Blank): string;
  /** `1:30` for `"PT1H30M"` or for 90. The API takes that form too. */
  duration(value: string | number | Blank): string;
}

export function useFormat(): Format;

/** The minutes in `"PT1H30M"`, `"1:30"`, `"90m"` or `"1.5h"`. Undefined for anything else. */
export function parseDuration(text: string | Blank): number | undefined;

/** Days are written `2027-03-01`, and go by the application's `TIME_ZONE`, not the browser's. */
export interface Dates {
  today(): string;
  addDays(day: string, days: number): string;
  /** By `WEEK_STARTS`. */
  startOfWeek(day: string): string;
  /** The datetime of `"09:30"` on that day. */
  at(day: string, time: string): string;
  dayOf(instant: string): string;
}

export function useDates(): Dates;

/** State that lives in the address, and so survives a reload and can be linked to. `null` removes it. */
export function useSearchParam(name: string): [string | null, (value: string | null) => void];

// Components

export type Color = "grey" | "blue" | "green" | "yellow" | "orange" | "red" | "purple";

export function Button(
  props: ComponentProps<"button"> & { readonly variant?: "primary" | "secondary" | "quiet" | "danger" },
): ReactNode;

export function Input(props: ComponentProps<"input">): ReactNode;

export function Badge(props: { readonly color?: Color; readonly children: ReactNode }): ReactNode;

/** A message in a box, or nothing without children. It is red by default, and then announced at once. */
export function Notice(props: { readonly color?: Color; readonly children?: ReactNode }): ReactNode;

export function Loading(): ReactNode;

/** Leads to another page of the application without loading it anew. */
export function Link(props: Omit<ComponentProps<"a">, "href"> & { readonly to: string }): ReactNode;

/** Leads to a record's page. Without children, it shows the record's name. */
export function RecordLink(props: {
  readonly entity: EntityName;
  readonly id: number;
  readonly children?: ReactNode;
}): ReactNode;

/** A field as lists show it: a state as a badge, a reference as a link. A path needs its records expanded. */
export function FieldValue<E extends EntityName>(props: {
  readonly entity: E;
  readonly record: { readonly id: number };
  readonly field: FieldPath<E>;
}): ReactNode;

export interface FieldInputProps<E, Field extends keyof ValuesOf<E>> {
  readonly entity: E;
  readonly field: Field & string;
  /** As a write takes it. */
  readonly value: ValuesOf<E>[Field];
  readonly onChange: (value: Exclude<ValuesOf<E>[Field], undefined>) => void;
  /** The record's other values, where they limit what a reference may point to. */
  readonly values?: ValuesOf<E>;
  /** The record, if it exists already. */
  readonly id?: number;
  readonly label?: string;
  readonly error?: string;
}

/** The built-in input for a field, with its label. It is left out if the visitor has no use for the field. */
export function FieldInput<E extends EntityName, Field extends keyof ValuesOf<E>>(
  props: FieldInputProps<E, Field>,
): ReactNode;

// What own components are given

/** For a component under `Shows`. */
export interface PageProps {
  /** On a route with `:id`. */
  readonly id?: number;
}

/** For a component under `Control`. */
export interface ControlProps<Value = Json> {
  /** As the API gives it, and `null` while it is empty. */
  readonly value: Value | null;
  /** It also takes the change event of an input. */
  readonly onChange: (value: Value | null | ChangeEvent) => void;
  /** The form shows it below the control. */
  readonly error: string | undefined;
  readonly label: string;
  /** Spread onto an input, these tie it to the field's label, note and error. */
  readonly inputProps: AriaAttributes & { readonly id: string };
}
