import type { TextFormat } from "../expr/text-format.ts";
import type { FileFormat, NumberDisplay, Type } from "../expr/type.ts";
import type { AfterCreation } from "../model/public-form.ts";
import type { ContentShows, EntityShows, ListColumns } from "../model/screen.ts";
import type { Colour, IconShapes, LookView } from "./look.ts";
import type { Entrance } from "./sign-in.ts";
import type { Account } from "./wire.ts";

export type { ContentShows, EntityShows, GroupKey, ListTotal, Period, Shows } from "../model/screen.ts";

/** The body of `GET /api/app`: the part of the specification that one caller may see, and who that is. */
export interface AppView {
  readonly name: string;
  /** Markdown. */
  readonly purpose: string;
  readonly look: LookView;
  /** The tag of the language that this caller reads. */
  readonly language: string;
  /** The URL of the interface's words in that language. It changes with them. */
  readonly words: string;
  /** The tags of those that may be chosen. */
  readonly languages: readonly string[];
  /** How dates and numbers are written for this caller. */
  readonly locale: string;
  readonly timeZone: string;
  /** Monday is 1. */
  readonly weekStarts: number;
  readonly currency: string;
  readonly maxUploadBytes: number;
  readonly maxPage: number;
  /** Whether `GET /api/events` has anything to tell this caller. */
  readonly live: boolean;
  /** Whether the specification notifies anyone in the app. */
  readonly notifies: boolean;
  /** `null` while signed out. */
  readonly account: Account | null;
  /** The record whose link the request carries. */
  readonly link?: LinkedRecord;
  readonly isAdmin: boolean;
  /** The people one may sign in as. `null` unless this is a demo. */
  readonly demoPeople: readonly DemoPerson[] | null;
  /** There is no account yet. */
  readonly setupPending: boolean;
  readonly entrance: Entrance;
  /** The numbers of the open sections, for those who can do something about them. */
  readonly open: readonly number[];
  /** Why the file on disk is not what is being served, as the terminal shows it. */
  readonly diagnostics: readonly string[];
  readonly entities: readonly EntityView[];
  /** The application's own, which have no record. */
  readonly actions: readonly ActionView[];
  readonly pages: readonly PageView[];
  /** The own components that these pages and fields name. */
  readonly components: readonly ComponentView[];
  /** Whether the caller is shown why a component failed, and where. */
  readonly mayDebug: boolean;
  /** Whether the editor exists for this caller. */
  readonly mayEdit: boolean;
  /** For an Admin from whom the records or the screens are hidden: the roles that would show them. */
  readonly missingRoles: readonly { readonly name: string; readonly label: string }[];
}

export interface ComponentView {
  /** As the specification has it. */
  readonly path: string;
  /** URLs, which change with the code. */
  readonly script: string;
  readonly styles?: string;
}

export interface LinkedRecord {
  readonly entity: string;
  readonly id: number;
}

export interface DemoPerson {
  readonly name: string;
  /** Labels. */
  readonly roles: readonly string[];
}

export interface DocumentView {
  readonly name: string;
  readonly label: string;
}

export interface EntityView {
  readonly name: string;
  readonly label: string;
  readonly plural: string;
  readonly slug: string;
  /** Markdown. */
  readonly description: string;
  /** Whether any grant allows it. For one record, `why` has the answer. */
  readonly may: { readonly [operation in "read" | "create" | "update" | "delete"]: boolean };
  /** False for `User` where the caller sees nobody but themselves. */
  readonly browsable: boolean;
  /** Whether some mail is about it or about one of its parts. */
  readonly sendsMail: boolean;
  /** Those that the caller may be able to have of some record. */
  readonly documents: readonly DocumentView[];
  readonly fields: readonly FieldView[];
  readonly titleField?: string;
  readonly states: readonly StateView[];
  /** The names of the states, in the order in which records pass through them. */
  readonly flow: readonly string[];
  readonly actions: readonly ActionView[];
  /** The states in which a record may wait for the caller. `null` is for records whose state they are not told. */
  readonly waitsIn: readonly (string | null)[];
  /** The `Label` of its `create` and `update` rows, for the button of a form. */
  readonly submitLabels: { readonly create?: string; readonly update?: string };
  /** Where anyone may create one. */
  readonly afterCreation?: AfterCreation;
  /** Of every action, since history tells readers what others and the application did. */
  readonly actionLabels: readonly ActionLabel[];
  /** The `record of` routes, which links in mail use. Those not among the pages lead to the default record page. */
  readonly recordRoutes: readonly string[];
}

export interface FieldView {
  readonly name: string;
  readonly label: string;
  readonly type: Type;
  readonly format?: TextFormat | FileFormat;
  readonly display?: NumberDisplay;
  readonly origin: "input" | "builtIn" | "serial" | "link" | "computed" | "via";
  /** For `via`: the field that points back here. `part` if that is the `parent`. */
  readonly via?: { readonly field: string; readonly part: boolean };
  /** Of a choice, a state, or a set of choices. */
  readonly options: readonly (Option & { readonly colour?: Colour })[];
  readonly readable: boolean;
  readonly creatable: boolean;
  readonly updatable: boolean;
  readonly required: boolean;
  readonly hasDefault: boolean;
  readonly parent: boolean;
  /** It has a `Shown when`, which the server decides. */
  readonly conditional: boolean;
  readonly group?: string;
  /** The fields in groups that must be filled in before its rules can be judged. */
  readonly checkedWith?: readonly string[];
  /** The path of the own component that takes the place of its input. */
  readonly control?: string;
  readonly notes: string;
}

export interface Option {
  readonly value: string;
  readonly label: string;
}

export interface ActionLabel extends Option {
  /** No person can take it: only timers and effects do. */
  readonly automatic: boolean;
}

export interface StateView {
  readonly name: string;
  readonly label: string;
  readonly final: boolean;
  readonly colour?: Colour;
}

export interface ActionView {
  readonly name: string;
  readonly label: string;
  /** The rows that the caller's roles can take, in table order. */
  readonly steps: readonly StepView[];
}

export interface StepView {
  readonly label: string;
  /** Absent where the state does not matter. */
  readonly from?: readonly string[];
  readonly to?: string;
  /** `required` says whether the answer is. `readable` is false for an answer that is not stored. */
  readonly asks: readonly FieldView[];
  readonly confirm?: string;
}

export interface PageView {
  readonly route: string;
  readonly title: string;
  /** Its group in the navigation. */
  readonly menu?: string;
  readonly icon?: IconShapes;
  readonly panels: readonly AnyPanelView[];
}

export type AnyPanelView = PanelView | ContentPanelView;

/** A row that shows something the author wrote, and has no entity. */
export interface ContentPanelView {
  readonly id: number;
  readonly title: string;
  readonly entity?: undefined;
  readonly shows: ContentShows;
}

export interface PanelView extends ListColumns {
  /** The API's `panel` parameter, which adds the row's `Where`. */
  readonly id: number;
  readonly title: string;
  readonly entity: string;
  /** Where it shows a list field of the page's record. The API then needs that record's id as `of`. */
  readonly list?: { readonly entity: string; readonly field: string; readonly link?: string };
  readonly shows: EntityShows;
  /** Field names or dotted paths. None where the row leaves the choice to the UI. */
  readonly fields: readonly string[];
  readonly sort: readonly string[];
  /** For a board: the columns in which the row's `Where` admits no record. `null` is the one for no value. */
  readonly ruledOut?: readonly (string | null)[];
}
