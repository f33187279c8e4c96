import { table, under } from "../../compiler/specification.ts";

export interface Parts {
  /** `Field | Type | Default | Options`, beside those that `Doc` always has. */
  readonly fields?: readonly string[];
  /** `Action | From | To | Who | When | Asks | Then` */
  readonly rows?: readonly string[];
  /** `Action | When | Then`, of `Note`. */
  readonly noteRows?: readonly string[];
  /** `Entity | Rule | When` */
  readonly rules?: readonly string[];
  /** `Role | Includes` */
  readonly roles?: readonly string[];
  /** `Role | May | Entity | Fields | Where` */
  readonly grants?: readonly string[];
  /** `Never | Entity | Fields | Where` */
  readonly promises?: readonly string[];
  readonly more?: string;
}

const tableIfAny = (header: string, rows: readonly string[] = []): string =>
  rows.length === 0 ? "" : table(header, ...rows);

/** A small application with one of each kind of field, for a test to add its own rows to. */
export const office = ({
  fields = [],
  rows = [],
  noteRows,
  rules,
  roles,
  grants,
  promises,
  more = "",
}: Parts): string =>
  [
    under(
      "## Entities",
      under("### User", table("Field | Type", "manager | User")),
      under("### Team", table("Field | Type", "open | boolean", "members | many User")),
      under(
        "### Doc",
        table(
          "Field | Type | Default | Options",
          "title | text | | ",
          "owner | User | | ",
          "team | Team | | ",
          "level | integer | | ",
          "flag | boolean | | ",
          "notes | Note via doc | | ",
          ...fields,
        ),
      ),
      under("### Note", table("Field | Type | Options", "doc | Doc | parent", "author | User | ", "cost | money | ")),
    ),
    under(
      "## States",
      under(
        "### Doc",
        table(
          "Action | From | To | Who | When | Asks | Then",
          ...rows,
          "create | | Open | | | | ",
          "close | Open | Closed | system | | | ",
        ),
      ),
      ...(noteRows ? [under("### Note", table("Action | When | Then", ...noteRows))] : []),
    ),
    under("## Rules", tableIfAny("Entity | Rule | When", rules)),
    under(
      "## Permissions",
      table("Role | Includes", ...(roles ?? ["Clerk | ", "Manager | Clerk", "Auditor | "])),
      tableIfAny("Role | May | Entity | Fields | Where", grants),
      tableIfAny("Never | Entity | Fields | Where", promises),
    ),
    more,
  ].join("\n");

const OPEN = ["Member | read | Doc, Note, Team, User | | ", "Clerk | create | Doc | title | "];

/** With one `be` row, written as `Doc: level > 1`. Everyone reads everything, and a Clerk creates a Doc. */
export const neverBeing = (never: string, { grants = [], ...parts }: Parts): string =>
  office({ ...parts, grants: [...OPEN, ...grants], promises: [`be | ${never.replace(":", " | |")}`] });

export const call = (name: string, ...settings: string[]): string =>
  under("## Calls", under(`### ${name}`, table("Setting | Value", ...settings)));
