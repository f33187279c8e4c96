import { describe, expect, test } from "vitest";
import { evaluateNow } from "../../src/expr/evaluate.ts";
import { freeVariables } from "../../src/expr/walk.ts";
import { TARGET } from "../../src/model/entity.ts";
import { entityNamed, fieldNamed } from "../../src/model/lookup.ts";
import { modelOf, table, under, written } from "./specification.ts";

function thing(header: string, rows: string[], ...sections: string[]) {
  const tag = under(
    "### Tag",
    table("Field | Type", "name | text", "owner | User", "thing | Thing", "things | many Thing"),
  );
  const model = modelOf(under("## Entities", under("### Thing", table(header, ...rows)), tag), ...sections);
  const entity = entityNamed(model, "Thing");
  return { model, entity, field: (name: string) => fieldNamed(entity, name) };
}

const number = (scale: number, style: string) => ({ kind: "number", scale, style });
const tags = { kind: "list", item: { kind: "record", entity: "Tag" } };

describe("types", () => {
  test.each([
    ...["text", "long text", "markdown", "email", "url"].map((format) => [format, { type: { kind: "text" }, format }]),
    ...["boolean", "date", "datetime"].map((kind) => [kind, { type: { kind } }]),
    ...["file", "image"].map((format) => [format, { type: { kind: "file" }, format }]),
    ["integer", { type: number(0, "integer") }],
    ["decimal(6)", { type: number(6, "decimal") }],
    ["money", { type: number(2, "money") }],
    ['one of A, "B c"', { type: { kind: "choice", options: ["A", "B c"] } }],
    ["some of A, B", { type: { kind: "list", item: { kind: "choice", options: ["A", "B"] } } }],
    ['one of A (was X, "y z"), B', { renamedChoices: new Map(Object.entries({ X: "A", "y z": "A" })) }],
    ["Tag", { type: tags.item, origin: { kind: "input" } }],
    ["many Tag", { type: tags, origin: { kind: "input" } }],
    ["Tag via thing", { type: tags, origin: { kind: "via", entity: "Tag", field: "thing" } }],
    ["Tag via things", { type: tags, origin: { kind: "via", entity: "Tag", field: "things" } }],
    ["= 1.5 * 1.25", { type: number(3, "decimal"), origin: { kind: "computed" } }],
    ["money = 1.5 * 1.25", { type: number(2, "money"), origin: { expr: { value: 188n } } }],
    ['= "a {id}"', { type: { kind: "text" }, format: "long text" }],
    ["= id * 1 day", { type: { kind: "duration" } }],
    ["= Tag.thing", { type: { kind: "list" } }],
    ["one of Odd, Even = if mod(id, 2) = 1 then Odd else Even", { type: { options: ["Odd", "Even"] } }],
  ] as [string, object][])("%s", (type, expected) => {
    expect(thing("Field | Type", [`x | ${type}`]).field("x")).toMatchObject(expected);
  });

  test.each([
    ["JPY", 0],
    ["KWD", 3],
  ])("money has the places of %s", (currency, scale) => {
    const constants = under("## Constants", table("Name | Value", `CURRENCY | "${currency}"`));
    expect(thing("Field | Type", ["x | money"], constants).field("x").type).toEqual(number(scale, "money"));
  });

  test("in a reference's condition, bare names are the target's", () => {
    const { field } = thing("Field | Type", ["owner | User", "x | many Tag where owner = this.owner"]);
    const { limit } = field("x");
    expect(limit && freeVariables(limit)).toEqual(new Set([TARGET, "this"]));
    expect(limit).toMatchObject({ left: { of: { name: TARGET } } });
  });

  test("computed fields may name later ones", () => {
    const { field } = thing("Field | Type", ["a | = b + 1", "b | = c * 2", "c | money"]);
    expect(field("a").type).toEqual(number(2, "money"));
  });
});

describe("serials", () => {
  const world = {
    now: Date.parse("2027-03-04T12:00Z"),
    timeZone: "UTC",
    me: null,
    setting: () => null,
    field: (_entity: string, _id: number, name: string) => (name === "day" ? "Mon" : 7n),
    oldField: () => null,
    records: () => [],
    hasRole: () => false,
    can: () => false,
  };

  test.each([
    ["INV-{year}-{0000}", "other", "INV-2027-####"],
    ["{year}{month}{day}/{00}-{id}", "other", "20270304/##-7"],
    ["{day}-{0}", "day", "Mon-#"],
  ])("%s beside a field %s gives %s", (pattern, other, expected) => {
    const { origin } = thing("Field | Type", [`x | serial "${pattern}"`, `${other} | text`]).field("x");
    if (origin.kind !== "serial") throw new Error("Not a serial");
    const fill = (template: typeof origin.prefix) =>
      template
        .map((part) =>
          part.kind === "hole" ? evaluateNow(part.expr, world, new Map([["this", 7]])) : "text" in part && part.text,
        )
        .join("");
    expect(fill(origin.prefix) + "#".repeat(origin.digits) + fill(origin.suffix)).toBe(expected);
  });

  test("may be given by an action", () => {
    const states = under("## States", under("### Thing", table("Action | Who", "issue | Member")));
    expect(thing("Field | Type", ['x | serial "{0}" on issue'], states).field("x").origin).toMatchObject({
      on: "issue",
    });
  });
});

test.each([
  ["required, unique", { required: true, unique: true, fixed: false }],
  ["fixed; system<br>hidden", { fixed: true, system: true, hidden: true, required: false }],
  ["parent", { parent: true, required: true, fixed: true }],
  ["clear on delete", { clearOnDelete: true }],
  ["was label, was sticker", { was: ["label", "sticker"] }],
])("the options %s", (options, expected) => {
  expect(thing("Field | Type | Options", [`x | Tag | ${options}`]).field("x")).toMatchObject(expected);
});

test.each([
  [["a | long text | ", "b | text | hidden", "c | text | ", "d | text | "], "c"],
  [['a | serial "{0}" | ', "b | text | "], "a"],
  [["a | text | ", "b | date | title"], "b"],
  [['a | = "{b}" | ', "b | text | "], "a"],
  [["a | date | "], undefined],
])("of %j the title is %s", (rows, title) => {
  expect(thing("Field | Type | Options", rows).entity.titleField).toBe(title);
});

test("defaults are of the field's type, and a boolean's is false", () => {
  const { field } = thing("Field | Type | Default", [
    "a | money | 5",
    "b | datetime | today",
    "c | boolean | ",
    "d | User | me",
  ]);
  for (const name of ["a", "b", "d"]) expect(field(name).default?.type).toEqual(field(name).type);
  expect(field("c").default).toMatchObject({ kind: "literal", value: false });
});

test("the last columns shape the form", () => {
  const header = "Field | Type | Label | Group | Shown when | Notes";
  const { model, field } = thing(header, [
    "paid_up | boolean | | | | ",
    "x | date | Paid on | Money | paid_up | By bank",
  ]);
  expect(field("paid_up").label).toBe("Paid up");
  expect(field("x")).toMatchObject({ label: "Paid on", group: "Money", notes: "By bank" });
  expect(written(model, field("x").shownWhen)).toBe("paid_up");
});

test("`state` is built in only where there are states", () => {
  const states = under("## States", under("### Thing", table("Action | To", "create | New (was Fresh)")));
  const kept = ["version", "created_at", "created_by", "updated_at"];
  const { entity, field } = thing("Field | Type", ["x | text"], states);
  expect([...entity.fields.keys()]).toEqual(["id", "x", ...kept, "state", "state_since"]);
  expect(field("state")).toMatchObject({ type: { options: ["New"] }, renamedChoices: new Map([["Fresh", "New"]]) });
  expect(thing("Field | Type", ["state | text"]).field("state").origin.kind).toBe("input");
});

test("User is built in, and its heading adds fields", () => {
  const model = modelOf(
    under(
      "## Entities",
      under("### User", table("Field | Type", "boss | User")),
      under("### Claim (was Expense)", table("Field | Type")),
    ),
    under("## Permissions", table("Role", "Clerk (was Typist)")),
  );
  const user = entityNamed(model, "User");
  expect([...user.fields.keys()].slice(0, 6)).toEqual(["id", "name", "email", "roles", "active", "boss"]);
  expect(user.titleField).toBe("name");
  expect(fieldNamed(user, "roles")).toMatchObject({
    type: { item: { options: ["Clerk", "Admin"] } },
    renamedChoices: new Map([["Typist", "Clerk"]]),
  });
  expect(fieldNamed(user, "active").default).toMatchObject({ value: true });
  expect(user.rules).toMatchObject([{ field: "email", check: { kind: "unique", keys: [{ primitive: "fold" }] } }]);
  expect(entityNamed(model, "Claim").was).toEqual(["Expense"]);
});
