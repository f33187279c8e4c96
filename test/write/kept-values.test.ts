import { Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { contextFor } from "../../src/engine/context/context.ts";
import { autocommit, type Database } from "../../src/engine/context/ports.ts";
import { listRecords } from "../../src/engine/read/records.ts";
import { write } from "../../src/engine/write/write.ts";
import { importAsCaller } from "../../src/features/import/as-caller.ts";
import { keptColumns, keptFields } from "../../src/model/kept.ts";
import { entityNamed } from "../../src/model/lookup.ts";
import { restore } from "../../src/schema/backup/restore.ts";
import { keptColumnTypes } from "../../src/sql/kept-column.ts";
import { quote } from "../../src/sql/names.ts";
import { catalogOf } from "../../src/sql/schema/catalog.ts";
import { dropIndex } from "../../src/sql/schema/indexes.ts";
import { archiveOf, partsFor, specification, structureOf } from "../migration/support.ts";
import { codesOf, compiled, startApplication, type TestApplication, writeAtOnce } from "../support/application.ts";
import { engines, openTestDatabase, sharedDatabase, withPostgres } from "../support/databases.ts";
import { intakeOf, lines, load } from "../transfer/support.ts";
import { commandOf, meeting, outcomeOf, type Step } from "./interruption.ts";

const ENTITIES = {
  Rate: [
    "percent | decimal(2)",
    "used | = count(l in Line where l.rate = this) * sum(r.percent for r in Rate)",
    "spread | = count(l in Line where l.rate = this) / count(Tag)",
  ],
  Tag: ["weight | integer", "bought | = sum(l.quantity for l in Line where this in l.product.tags)"],
  Customer: [
    "credit | money",
    "within | Customer | | clear on delete",
    "branches | Customer via within",
    "orders | Order via customer",
    "owed | money = sum(o.total for o in orders where o.firm) - sum(l.net for l in Line where l.order.customer = this and l.free)",
    "room | = credit - owed",
    "units | = sum(orders.lines.list_price)",
    "weighted | money = sum(l.net * credit / 7 for l in orders.lines where l.order.firm)",
    "group_owed | = sum(branches.owed)",
    "dearest | = first(l.product for l in orders.lines order by l.product.price desc)",
    "largest | = max(l.quantity for l in Line where l.order.customer = this and l.order.firm)",
    "cheapest | = min(orders.lines.list_price)",
    "usual | = avg(l.quantity for l in Line where l.order.customer = this and not l.free)",
    "touched | = max(l.updated_at for l in Line where l.order.customer = this)",
    "stale | = owed > 0 and created_at < now",
    "due | = sum(o.total for o in orders where o.customer.credit > 2 or (o.firm and o.created_at <= now))",
  ],
  Product: [
    "price | money",
    "tags | many Tag | | clear on delete",
    "promised | = sum(l.quantity for l in Line where l.product = this and l.order.firm)",
    "lines | Line via product",
    "mean | = avg(lines.quantity)",
    "spare | money = price - sum(l.net for l in lines where not l.free)",
    "wanted | = count(l in Line where l.product = this and l.order.customer.credit > 2) > 0",
  ],
  Order: [
    "customer | Customer | | clear on delete",
    "firm | boolean",
    "lines | Line via order",
    "net | money = sum(lines.net)",
    "tax | money = sum(round(sum(l.net for l in lines where l.rate = r) * r.percent / 100, 2) for r in Rate)",
    "total | money = net + tax",
    "levy | = sum(r.percent + count(l in lines where l.rate = r) for r in Rate)",
    "weight | = sum(l.quantity * sum(l.product.tags.weight) for l in lines)",
    "alike | = count(l in Line where l.product in lines.product and l.order.firm)",
    "work | = sum(l.takes for l in Line where l.product in lines.product)",
    "share | = sum(lines.quantity) / sum(customer.orders.net)",
  ],
  Line: [
    "order | Order | | parent",
    "product | Product | | clear on delete",
    "rate | Rate | | clear on delete",
    "quantity | integer",
    "free | boolean",
    "takes | duration | 90 minutes",
    "net | money = quantity * 1.25",
    "list_price | = product.price",
  ],
};

// The rule reads kept columns in the middle of a write.
const SPECIFICATION = specification({ entities: ENTITIES, rules: ["Order | coalesce(customer.owed, 0) < 100000"] });

const withField = (entity: keyof typeof ENTITIES, name: string, row: string): string =>
  specification({
    entities: { ...ENTITIES, [entity]: ENTITIES[entity].map((one) => (one.startsWith(`${name} |`) ? row : one)) },
  });

async function expectFormulasToHold(world: TestApplication, when = ""): Promise<void> {
  const { app, model } = world;
  if (model.entities.has("Product")) await expectStoredToHold(world, when);
  for (const entity of new Set([...keptFields(model).values()].map((kept) => kept.entity))) {
    const [kept, afresh] = await Promise.all(
      [false, true].map((ignoresKept) =>
        listRecords(contextFor({ ...app, ignoresKept }, APPLICATION), entity, { sort: ["id"], limit: 100 }),
      ),
    );
    expect(kept?.items, `${entity.name} ${when}`).toEqual(afresh?.items);
  }
}

/** These fields are stored, and so have their columns either way. They are worked out from kept subtotals. */
async function expectStoredToHold(world: TestApplication, when: string): Promise<void> {
  const same = (field: string, formula: string) => `coalesce(${field}, -99) = coalesce(${formula}, -99)`;
  const where = `not (${same("mean", "avg(lines.quantity)")} and ${same("spare", "price - sum(l.net for l in lines where not l.free)")})`;
  const context = contextFor({ ...world.app, ignoresKept: true }, APPLICATION);
  expect((await listRecords(context, entityNamed(world.model, "Product"), { where })).items, when).toEqual([]);
}

const FIRST_RECORDS: Step[] = [1, 2, 3].flatMap((id): Step[] => [
  ["create", "Rate", { percent: 7 * id }],
  ["create", "Tag", { weight: id }],
  ["create", "Customer", { credit: id, within: id === 1 ? null : 1 }],
  ["create", "Product", { price: id, tags: [id] }],
  ["create", "Order", { customer: id, firm: true, lines: [{ product: id, rate: id, quantity: id }] }],
]);

async function start(database: Parameters<typeof startApplication>[1], source = SPECIFICATION) {
  const world = await startApplication(source, database);
  await write(world.app, APPLICATION, commandsOf(world, FIRST_RECORDS));
  return world;
}

const commandsOf = (world: TestApplication, steps: readonly Step[]) => steps.map((step) => commandOf(world, step));

const [id, amount] = [fc.integer({ min: 1, max: 3 }), fc.option(fc.integer({ min: -3, max: 9 }))];
const line = { product: fc.option(id), rate: fc.option(id), quantity: amount, free: fc.boolean() };
const some = (fields: Record<string, fc.Arbitrary<unknown>>) => fc.record(fields, { requiredKeys: [] });
const updating = (entity: string, fields: Record<string, fc.Arbitrary<unknown>>, most = 3): fc.Arbitrary<Step> =>
  fc.tuple(fc.constant("update" as const), fc.constant(entity), fc.integer({ min: 1, max: most }), some(fields));
const creating = (entity: string, values: fc.Arbitrary<object>): fc.Arbitrary<Step> =>
  fc.tuple(fc.constant("create" as const), fc.constant(entity), values);

const steps = fc.oneof(
  updating("Rate", { percent: amount }),
  updating("Tag", { weight: amount }),
  updating("Customer", { credit: amount, within: fc.option(id) }),
  updating("Product", { price: amount, tags: fc.uniqueArray(id) }),
  updating("Order", { customer: fc.option(id), firm: fc.boolean() }, 5),
  updating("Line", line, 8),
  creating("Rate", fc.record({ percent: amount })),
  creating("Line", fc.record({ ...line, order: id })),
  creating("Order", fc.record({ customer: id, firm: fc.boolean(), lines: fc.array(some(line), { maxLength: 3 }) })),
  fc.tuple(fc.constant("delete" as const), fc.constantFrom("Line", "Order"), fc.integer({ min: 4, max: 12 })),
);

/** Three transactions at a time, each of which makes its changes before any is concluded. */
async function writeAtRandom(world: TestApplication, seed: number, rounds: number): Promise<void> {
  const transactions = fc.array(fc.array(steps, { minLength: 1, maxLength: 3 }), { minLength: 3, maxLength: 3 });
  const outcomes: string[] = [];
  for (const round of fc.sample(transactions, { seed, numRuns: rounds })) {
    outcomes.push(
      ...(await Promise.all(round.map((one) => outcomeOf(writeAtOnce(world.app, commandsOf(world, one)))))),
    );
    await expectFormulasToHold(world, `after ${JSON.stringify(round)}`);
  }
  expect(outcomes.filter((outcome) => outcome !== "stored" && outcome !== "refused")).toEqual([]);
  expect(outcomes.filter((outcome) => outcome === "stored").length).toBeGreaterThan(rounds);
}

/** As a release that worked the fields out on reading has left it. */
async function reopenedWithoutColumns({ app: { database }, model }: TestApplication): Promise<TestApplication> {
  const writer = autocommit(database);
  for (const [index, , column] of await database.query(catalogOf(database.dialect).indexes)) {
    if (String(column).startsWith("_kept_")) await writer.query(dropIndex(String(index)));
  }
  for (const entity of model.entities.values()) {
    for (const [name] of keptColumnTypes(database.dialect, model, entity))
      await writer.query(`ALTER TABLE ${quote(entity.name)} DROP COLUMN ${quote(name)}`);
  }
  await writer.query("UPDATE _meta SET value = 'of an earlier release' WHERE name = 'fingerprint'");
  return startApplication(model, database);
}

async function statementsOf(world: TestApplication, step: Step, dryRun = false): Promise<string[]> {
  const { app } = world;
  const statements: string[] = [];
  const transaction: Database["transaction"] = (work) =>
    app.database.transaction((real) =>
      work({
        nextId: (name) => real.nextId(name),
        insist: () => void statements.push("insist"),
        query: (text, parameters) => real.query(text, parameters).finally(() => statements.push(text)),
      }),
    );
  await write({ ...app, database: { ...app.database, transaction } }, APPLICATION, commandsOf(world, [step]), {
    dryRun,
  });
  return statements;
}

const FRAGILE = specification({
  entities: {
    Rate: ["factor | integer"],
    Customer: [
      "since | date",
      "orders | Order via customer",
      "owed | money = sum(o.total for o in orders)",
      "room | money = 5 - owed",
      "huge | = sum(o.net * o.rate.factor * 900000000000000000 for o in orders)",
      "next | = since + 1 day * sum(o.rate.factor * 5000 for o in orders)",
      "peak | = max(o.total for o in orders)",
      "mean | = avg(o.total for o in orders)",
      "each | = count(o in orders where o.total > 3) / sum(o.rate.factor for o in orders)",
    ],
    Order: ["customer | Customer", "rate | Rate", "net | money", "total | money = net * rate.factor"],
  },
});

const [factor, net] = [fc.constantFrom(0, 1, 9, -9, 1000), fc.constantFrom(1, 1e15, -1e15)];
const order = { customer: id, rate: fc.constantFrom(1, 2), net };
const fragileSteps = fc.oneof(
  updating("Rate", { factor }, 2),
  updating("Order", order),
  updating("Order", order),
  creating("Order", fc.record(order)),
);

const fieldOrFailure = ({ app, model }: TestApplication, id: number, field: string, ignoresKept: boolean) =>
  listRecords(contextFor({ ...app, ignoresKept }, APPLICATION), entityNamed(model, "Customer"), {
    where: `id = ${id}`,
    fields: [field],
  }).then(({ items }) => items, String);

test("a field is kept if it adds up its record's own, and its aggregates move by differences where they can", () => {
  const names = keptColumns(compiled(SPECIFICATION)).map((kept) =>
    kept.kind === "aggregate" ? `${kept.field.name}+` : kept.field.name,
  );
  expect(names.join(" ")).toBe(
    "bought tax total owed+ owed+ owed room units+ units weighted+ weighted group_owed+ group_owed dearest " +
      "largest+ largest cheapest+ cheapest usual+ usual+ usual touched+ touched " +
      "promised+ promised wanted+ wanted levy weight+ weight #1+ #1 #2+ #2 #3+ #3 #4+ #4 #5+ #5 #6+ #6 #7+ #7 #8+ #8",
  );
});

describe.each(engines)("kept values on %s", (engine) => {
  test("they equal their formulas after concurrent writes, imports, migrations and a restore", async () => {
    let world = await start(engine);
    const { database } = world.app;
    await writeAtRandom(world, 16, 25);

    await load(world, "Customer", "id,credit,within\n10,5,11\n11,6,\n");
    await load(world, "Order", `id,customer,firm\n${lines(4, (row) => `${100 + row},${10 + (row % 2)},true`)}`);
    const row = (number: number) => `${101 + (number % 3)},${1 + (number % 3)},${1 + (number % 2)},${number % 5}`;
    await load(world, "Line", `order,product,rate,quantity\n${lines(1100, row)}`);
    await load(world, "Order", `id,customer\n${lines(4, (row) => `${100 + row},${row === 1 ? 1 : 11}`)}`, {
      updateBy: "id",
    });
    const upload = await intakeOf(world.model, "Line", `order,product,rate,quantity\n${lines(10, row)}`);
    await importAsCaller(world.app, APPLICATION, upload);
    await expectFormulasToHold(world, "after imports");

    for (const source of [
      withField("Line", "net", "net | money = quantity * 2"),
      withField("Customer", "units", "units | money = sum(l.net for l in orders.lines where l.product.price > 1)"),
      withField("Order", "tax", "tax | money = net / 10"),
    ]) {
      world = await startApplication(source, database);
      await expectFormulasToHold(world, "after a migration");
      await writeAtRandom(world, source.length, 2);
    }

    const [archive, other] = [await archiveOf(database), await openTestDatabase(engine)];
    await restore(partsFor(other, world.model.source), () => Readable.from([archive]));
    world = await startApplication(world.model, other);
    expect(await structureOf(other)).toEqual(await structureOf(database));
    await expectFormulasToHold(world, "after a restore");
    await writeAtRandom(world, 17, 3);
    for (const entity of ["Rate", "Tag", "Product", "Customer", "Order"]) {
      await world.remove(APPLICATION, entity, 1);
      await expectFormulasToHold(world, `without a ${entity}`);
    }
  });

  test("an import counts the children that come before their parent", async () => {
    const Node = [
      "above | Node",
      "below | Node via above",
      "size | integer",
      "place | integer | if size > 2 then count(n in Node where n.above = above) else 0",
      "total | = size + sum(below.size)",
      "first_total | integer | total",
    ];
    const world = await startApplication(specification({ entities: { Node } }), engine);
    await load(world, "Node", "id,above,size\n1,4,1\n2,4,2\n3,4,6\n4,,0\n");
    expect(await world.list(APPLICATION, "Node", { sort: ["id"] })).toMatchObject([
      { place: 0 },
      { place: 0 },
      { place: 2 },
      { total: 9, first_total: 9 },
    ]);
    await world.create(APPLICATION, "Node", { above: 4, size: 3 });
    expect(await world.read(APPLICATION, "Node", 4)).toMatchObject({ total: 12 });
  });

  test("an entity with more totals than its table has room for keeps some, and works out the rest", async () => {
    const means = Array.from({ length: 190 }, (_, at) => `mean${at} | = avg(t.mark for t in tests where t.no = ${at})`);
    const entities = {
      Pupil: ["tests | Test via pupil", ...means],
      Test: ["pupil | Pupil", "no | integer", "mark | integer"],
    };
    const world = await startApplication(specification({ entities }), engine);
    await world.create(APPLICATION, "Pupil");
    await load(world, "Test", "pupil,no,mark\n1,0,2\n1,189,3\n");
    expect(await world.read(APPLICATION, "Pupil", 1)).toMatchObject({ mean0: "2.000000", mean189: "3.000000" });
  });

  test("a database in which the fields were inlined gets their columns on opening", async () => {
    const world = await reopenedWithoutColumns(await start(engine));
    expect(await world.read(APPLICATION, "Customer", 1)).toMatchObject({ owed: "1.34", group_owed: "7.39" });
    await expectFormulasToHold(world);
  });

  test("they follow a person's roles, what those include, and the time and number of an item's edits", async () => {
    const Team = [
      "tasks | Task via team",
      "led | = count(t in tasks where t.owner is Lead)",
      "edits | = sum(t.version for t in tasks where t.owner.active)",
      "latest | = max(t.updated_at for t in tasks where t.owner.active)",
    ];
    const entities = { Team, Task: ["team | Team", "owner | User", "note | text"] };
    const withBoss = (includes: string) => specification({ entities, roles: ["Lead", `Boss | ${includes}`] });
    let world = await startApplication(withBoss(""), engine);
    const { user } = await world.person("bo", ["Lead"]);
    await world.create(APPLICATION, "Team");
    await world.create(APPLICATION, "Task", { team: 1, owner: user });
    world.clock.time = world.clock.now() + 60_000;
    await world.update(APPLICATION, "Task", 1, { note: "Soon" });
    await world.update(APPLICATION, "User", user, { roles: ["Boss"] });
    expect(await world.read(APPLICATION, "Team", 1)).toMatchObject({ led: 0, edits: 2 });
    await expectFormulasToHold(world);
    world = await startApplication(withBoss("Lead"), world.app.database);
    expect(await world.read(APPLICATION, "Team", 1)).toMatchObject({ led: 1 });
  });

  test("a rate reaches more records than a write may touch, and is no edit of them", async () => {
    const entities = { ...ENTITIES, Order: ENTITIES.Order.filter((row) => !row.startsWith("levy")) };
    const world = await start(engine, specification({ entities, constants: ["MAX_TOUCHED | 100"] }));
    await load(world, "Order", `customer,firm\n${lines(1200, () => "1,true")}`);
    await load(world, "Line", `order,rate,quantity\n${lines(1200, (row) => `${3 + row},1,8`)}`);
    const history = () => world.app.database.query("SELECT count(*) FROM _history");
    const [[[entries] = []], before] = [await history(), await world.read(APPLICATION, "Order", 603)];
    world.clock.time = world.clock.now() + 60_000;
    const change: Step = ["update", "Rate", 1, { percent: 50 }];
    expect((await statementsOf(world, change, true)).filter((text) => text.includes("_kept_"))).toEqual([]);
    const unused = await statementsOf(world, ["create", "Rate", { percent: 5 }]);
    expect(unused.filter((text) => text.includes('"Order"'))).toEqual([]);
    expect(await statementsOf(world, change)).toContain("insist");
    expect(await world.read(APPLICATION, "Order", 603)).toEqual({ ...before, tax: "5.00", total: "15.00" });
    expect(await world.read(APPLICATION, "Customer", 1)).toMatchObject({ owed: "18001.88", version: 1 });
    expect(Number((await history())[0]?.[0])).toBe(Number(entries) + 2);
  });

  test("a sum moves without reading its other items, and a rule cannot pass on a value that does not fit", async () => {
    const Customer = ["orders | Order via customer", "owed | money = sum(o.total for o in orders where o.firm)"];
    const Order = [
      "customer | Customer",
      "rate | Rate",
      "firm | boolean",
      "net | money",
      "total | = net * rate.factor",
    ];
    const entities = { Rate: ["factor | integer"], Customer, Order };
    const world = await startApplication(specification({ entities, rules: ["Customer | owed >= 0"] }), engine);
    await world.create(APPLICATION, "Rate", { factor: 9 });
    await world.create(APPLICATION, "Customer");
    const values = { customer: 1, rate: 1, firm: true, net: 1e15 };
    const statements = await statementsOf(world, ["create", "Order", values]);
    expect(statements.filter((text) => /sum\(|insist/.test(text))).toEqual([]);
    expect(await codesOf(world.create(APPLICATION, "Order", values))).toEqual(["INVALID_VALUE"]);
    expect(await codesOf(world.update(APPLICATION, "Rate", 1, { factor: -1 }))).toEqual(["RULE_BROKEN"]);
    expect(await world.read(APPLICATION, "Customer", 1)).toMatchObject({ owed: "9000000000000000.00" });
  });

  test.each([
    ["stored", "orders"],
    ["kept", "Order where o.customer = this"],
  ])("a %s average or greatest value reads no other items, until the greatest has left", async (kind, orders) => {
    const usual = `usual | = avg(o.net for o in ${orders})`;
    // A stored one is read from the end of an index.
    const largest = kind === "kept" ? [`largest | = max(o.net for o in ${orders})`] : [];
    const entities = {
      Customer: ["orders | Order via customer", usual, ...largest],
      Order: ["customer | Customer", "net | integer"],
    };
    const world = await startApplication(specification({ entities }), engine);
    await world.create(APPLICATION, "Customer");
    const steps: [step: Step, readsAll: boolean, usual: number | null, largest: number | null][] = [
      [["create", "Order", { customer: 1, net: null }], false, null, null],
      [["create", "Order", { customer: 1, net: -4 }], false, -4, -4],
      [["update", "Order", 1, { net: 6 }], false, 1, 6],
      [["update", "Order", 2, { net: -2 }], false, 2, 6],
      [["update", "Order", 1, { net: 8 }], false, 3, 8],
      [["update", "Order", 1, { net: -6 }], true, -4, -2],
      [["delete", "Order", 1], false, -2, -2],
      [["delete", "Order", 2], true, null, null],
    ];
    for (const [step, readsAll, mean, most] of steps) {
      const goesOverOrders = (await statementsOf(world, step)).some((text) =>
        /AS v FROM "Order"|count\(\*\)/.test(text),
      );
      const { usual, largest } = await world.read(APPLICATION, "Customer", 1);
      const expected = kind === "kept" ? [readsAll, mean, most] : [false, mean, undefined];
      expect([goesOverOrders, usual && Number(usual), largest], JSON.stringify(step)).toEqual(expected);
    }
  });

  test("a value that cannot be worked out fails its readers, and neither a write nor the start", async () => {
    let world = await startApplication(FRAGILE, engine);
    for (const factor of [1, 1]) await world.create(APPLICATION, "Rate", { factor });
    for (const id of [1, 2, 3]) {
      await world.create(APPLICATION, "Customer", { since: "2026-01-01" });
      await world.create(APPLICATION, "Order", { customer: id, rate: id === 1 ? 1 : 2, net: 1e15 });
    }
    await world.update(APPLICATION, "Rate", 1, { factor: 1000 });
    world = await reopenedWithoutColumns(world);
    await expect(world.read(APPLICATION, "Customer", 1)).rejects.toThrow("too large for its field");
    expect(await world.read(APPLICATION, "Customer", 2)).toMatchObject({ owed: "1000000000000000.00" });
    await expect(world.list(APPLICATION, "Customer", { where: "owed < 0" })).rejects.toThrow("too large for its field");

    const failures = new Set<string>();
    for (const step of fc.sample(fragileSteps, { seed: 16, numRuns: 60 })) {
      expect(await outcomeOf(writeAtOnce(world.app, commandsOf(world, [step])))).toBe("stored");
      for (const field of ["owed", "room", "huge", "next", "each", "peak", "mean"]) {
        for (const id of [1, 2, 3]) {
          const [kept, afresh] = await Promise.all(
            [false, true].map((inlined) => fieldOrFailure(world, id, field, inlined)),
          );
          expect(kept, `${field} of ${id} after ${JSON.stringify(step)}`).toEqual(afresh);
          if (typeof kept === "string") failures.add(field);
        }
      }
    }
    expect([...failures].sort()).toEqual(["each", "huge", "mean", "next", "owed", "peak", "room"]);
  });
});

test.runIf(withPostgres)("two writes that bear on one sum leave it right, wherever they meet", async () => {
  const entities = {
    Customer: [
      "paid | = sum(i.amount * i.shipment.order.factor for i in Invoice where i.shipment.order.customer = this)",
    ],
    Order: ["customer | Customer", "factor | integer"],
    Shipment: ["order | Order"],
    Invoice: ["shipment | Shipment", "amount | integer"],
  };
  const open = await sharedDatabase("postgres");
  const world = await startApplication(specification({ entities }), await open());
  // Within one instance, a write may wait its turn where the server cannot see it.
  const other = { ...world.app, database: await open() };
  for (const id of [1, 2]) {
    await world.create(APPLICATION, "Customer");
    await world.create(APPLICATION, "Order", { customer: id, factor: id });
    await world.create(APPLICATION, "Shipment", { order: id });
    await world.create(APPLICATION, "Invoice", { shipment: id, amount: id });
  }
  let turn = 2;
  const invoice = (): Step => ["create", "Invoice", { shipment: 1, amount: 3 }];
  const factor = (): Step => ["update", "Order", 1, { factor: ++turn }];
  const amount = (): Step => ["update", "Invoice", 1, { amount: ++turn }];
  for (const [first, second] of [
    [invoice, factor],
    [factor, invoice],
    [amount, factor],
    [factor, amount],
    [invoice, amount],
  ] as const) {
    for (let nth = 1, more = true; more; nth++) {
      const { outcomes, reached } = await meeting(world, first(), second(), nth, other);
      expect(outcomes).toEqual(["stored", "stored"]);
      await expectFormulasToHold(world, `${first.name} meeting ${second.name} before exchange ${nth}`);
      more = reached;
    }
  }
});
