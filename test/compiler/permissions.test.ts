import { expect, test } from "vitest";
import { entityNamed } from "../../src/model/lookup.ts";
import type { Model } from "../../src/model/model.ts";
import { modelOf, SHOP, table, under, written } from "./specification.ts";

const ROLES = table("Role | Includes", "Boss | Clerk", "Clerk | Guest", "Guest | ", "Admin | Guest");
const KEPT = "version created_at created_by updated_at";

const withGrants = (...rows: string[]): Model =>
  modelOf(
    SHOP,
    under("### User", table("Field | Type", "phone | text")),
    under("## Permissions", ROLES, table("Role | May | Entity | Fields | Where", ...rows)),
  );

const grantsOn = (model: Model, entity: string): string[] =>
  entityNamed(model, entity).grants.map(({ role, operation, fields, whole }) =>
    `${role} ${operation}${whole ? " whole" : ""}: ${[...fields].join(" ")}`.trim(),
  );

test("inclusion is followed, in any order", () => {
  const includes = [...withGrants().roles.values()].map((role) => [...role.includes].join(" "));
  expect(includes).toEqual(["Anyone", "Member", "Boss Clerk Guest", "Clerk Guest", "Guest", "Admin Guest"]);
});

test("a grant holds exactly the fields that it lets through", () => {
  expect(grantsOn(withGrants("Clerk | all | Order | | "), "Order")).toEqual([
    `Clerk read whole: id title owner kind placed_on due_at scan paid lines total ${KEPT}`,
    "Clerk create whole: title owner kind placed_on due_at scan",
    "Clerk update whole: title kind placed_on due_at scan",
    "Clerk delete whole:",
  ]);
});

test("Fields is a list, or all but a list", () => {
  const model = withGrants("Guest, Anyone | read | Line | sku | ", "Boss | read, update | Line | all but id, price | ");
  expect(grantsOn(model, "Line")).toEqual([
    "Guest read: id sku version",
    "Anyone read: id sku version",
    `Boss read: id order sku ${KEPT}`,
    "Boss update: sku",
  ]);
});

test("people read their own account, and only Admin writes one", () => {
  const model = withGrants("Boss | update | User | | ");
  expect(grantsOn(model, "User")).toEqual([
    "Member read: id name email roles version",
    `Admin read: id name email roles active ${KEPT}`,
    "Admin create: name email roles active",
    "Admin update: name email roles active",
    "Admin delete:",
    "Boss update whole: name phone",
  ]);
  expect(entityNamed(model, "User").grants[0]).toMatchObject({ line: 0, where: { right: { kind: "me" } } });
  expect(grantsOn(model, "Order")).toEqual([]);
});

test("while the section is open, Admin may do everything and nobody else anything", () => {
  expect(grantsOn(modelOf(SHOP), "Line")).toEqual([
    `Admin read whole: id order sku price ${KEPT}`,
    "Admin create whole: order sku price",
    "Admin update whole: sku price",
    "Admin delete whole:",
  ]);
});

test("Where is typed for each entity of its row", () => {
  const model = withGrants("Clerk | read | Order, Line | | created_by = me");
  for (const entity of ["Order", "Line"]) {
    expect(entityNamed(model, entity).grants[0]?.where).toMatchObject({ left: { of: { type: { entity } } } });
  }
});

test("following another field's permission on the same record is no cycle", () => {
  const model = withGrants("Clerk | update | Line | sku | ", "Clerk | update | Line | price | can(update, this.sku)");
  expect(entityNamed(model, "Line").grants[1]?.where).toMatchObject({ kind: "can", field: "sku" });
});

test("promises name operations and actions", () => {
  const model = modelOf(
    SHOP,
    under("## States", under("### Order", table("Action | Who", "approve | Member"))),
    under(
      "## Permissions",
      table("Never | Entity | Fields | Where", "approve, update | Order | | owner = me", "all | Line | sku | "),
    ),
  );
  const [first, second] = model.promises;
  expect(first).toMatchObject({ never: ["approve", "update"], entities: ["Order"], fields: undefined });
  expect(written(model, first?.where.get("Order"))).toBe("owner = me");
  expect(second).toMatchObject({
    never: ["read", "create", "update", "delete"],
    fields: new Map([["Line", new Set(["sku"])]]),
  });
});
