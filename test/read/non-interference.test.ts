import { isDeepStrictEqual } from "node:util";
import { describe, expect, test } from "vitest";
import type { Application } from "../../src/engine/context/application.ts";
import { APPLICATION, type Caller, SIGNED_OUT } from "../../src/engine/context/caller.ts";
import { type Context, contextFor } from "../../src/engine/context/context.ts";
import { asRefusal } from "../../src/engine/context/refusal.ts";
import { openMatches } from "../../src/engine/read/criteria.ts";
import { listRecords, readableFields, readRecord } from "../../src/engine/read/records.ts";
import { readTotals } from "../../src/engine/read/totals.ts";
import { yieldIfDue } from "../../src/engine/scheduling/time-slice.ts";
import { prepare, run } from "../../src/engine/storage/plans.ts";
import { CompleteWorld } from "../../src/engine/workspace/complete-world.ts";
import { Workspace } from "../../src/engine/workspace/workspace.ts";
import { evaluate } from "../../src/expr/evaluate.ts";
import { InvalidValue } from "../../src/expr/value.ts";
import { someNode } from "../../src/expr/walk.ts";
import { formatMessage } from "../../src/messages/format.ts";
import { entityNamed } from "../../src/model/lookup.ts";
import { sql } from "../../src/sql/fragment.ts";
import { callersIn, holderOf, MemoryWorld, store } from "../sql/memory-world.ts";
import { checked, openPlayground, PLAYGROUND, ROUNDS, SEED } from "../sql/playground.ts";
import { type Data, type Dice, givenFields, oneOf, randomData, randomValue, seededDice } from "../sql/random-data.ts";
import { randomSource } from "../sql/random-source.ts";
import { apiToken, connectAssistant, VERSIONS } from "../support/assistant.ts";
import { engines } from "../support/databases.ts";
import { serveSite } from "../support/server.ts";

const DATA_SETS = 8 * ROUNDS;
const READS = 40;
const CHANGES_TRIED = 150;

const WITH_LINKS = PLAYGROUND.replace(/^\| makers .*\n/m, "$&| access | link | |\n| survey | link | |\n").replace(
  /^(?=\| Anyone \| read)/m,
  `| Anyone | read, update | Item | name, qty, due, next, parts | holds(access) |
| Anyone | read | Item | all but notes, owner, price | holds(next.access) or (holds(survey) and not overdue) |
| Anyone | read | Part | all but maker | holds(item.access) and not secret |
| Anyone | read | Part | label, made | exists(i in Item where holds(i.survey) and i.owner = maker) |
| Anyone | read | User | name | exists(i in items where holds(i.access)) |
`,
);

const FAR_GRANTS = `| Member | read | Part | label | me in item.watchers.boss and (secret or maker.boss = me) |
| Clerk | read | Part | made | can(read, item.next.price) |
`;

/** Each user, a visitor, the guests of both links, and a user who holds one. */
function callerFor(seed: number, app: Application, data: Data): Caller {
  const [callers, item] = [callersIn(app, data), 1 + (seed % 6)];
  const holders = [
    holderOf(SIGNED_OUT, "Item", item, "access"),
    holderOf(SIGNED_OUT, "Item", item, "survey"),
    holderOf(callers[0], "Item", item, "access"),
  ];
  return oneOf((count) => seed % count, [...callers, ...holders]);
}

const OPERATIONS = ["read", "update", "delete"] as const;

/** All that the contract lets the caller know: the readable values, and their own rights on readable records. */
function viewOf(app: Application, data: Data, caller: Caller): unknown {
  const world = new MemoryWorld(app, data, caller, "caller");
  const fieldView = (entity: string, id: number, field: string) => {
    const rights = OPERATIONS.map((operation) => world.can(operation, entity, id, field));
    try {
      return [rights, world.field(entity, id, field)];
    } catch (error) {
      if (error instanceof InvalidValue) return [rights, error.message];
      throw error;
    }
  };
  return [...app.model.entities.values()].map(({ name, fields }) =>
    world
      .records(name)
      .map((id) => [
        id,
        world.can("update", name, id, undefined),
        [...fields.keys()].map((field) => fieldView(name, id, field)),
      ]),
  );
}

/** Changes and adds whatever it can without changing the view. Half of the new values are ones that raise errors. */
function changeHiddenData(dice: Dice, app: Application, data: Data, caller: Caller): number {
  const view = viewOf(app, data, caller);
  let changes = 0;
  for (let attempt = 0; attempt < CHANGES_TRIED; attempt++) {
    const [name, records] = oneOf(dice, [...data]);
    const [id, values] = oneOf(dice, [...records]);
    const field = oneOf(dice, givenFields(entityNamed(app.model, name)));
    const changed = new Map(values).set(field.name, randomValue(dice, field, dice(2) === 0));
    const target = dice(15) === 0 ? records.size + 1 : id;
    records.set(target, changed);
    if (isDeepStrictEqual(viewOf(app, data, caller), view)) changes += Number(!isDeepStrictEqual(changed, values));
    else if (target === id) records.set(id, values);
    else records.delete(target);
  }
  return changes;
}

const PATHS = [
  "name",
  "notes",
  "code",
  "qty",
  "price",
  "due",
  "seen",
  "size",
  "worth",
  "signed",
  "owner",
  "owner.salary",
  "next.name",
];
const EXPANSIONS = ["owner.boss", "parts.maker", "next.parts.item", "watchers.watching", "makers.items"];
const SEARCHES = ["apple", "ze", "strasse", "京都", "ünï a", "small", "οδο"];

/** Besides those: other spellings, numbers, labels, and words that may be in different fields. */
const MORE_SEARCHES = [
  ...["a", "b", "ecole", "istanbul", "unicode", "東京都", "0", "1", "2", "12", "100", "500000", "0.05", "0.5", "19.99"],
  ...["2.50", "5,000.00", "extra", "medium", "red", "blue", "clerk", "a small", "a 1", "s 0.01", "apple 1.00"],
];

/** Each raises an error if it meets an extreme value. */
const RISKS = [
  "all(i.qty * i.qty * i.qty != 1 for i in chain(next))",
  "qty * qty * qty * qty >= 0",
  "next.price * next.price * next.price != 1",
  "due + 1 year != due - 1 year",
  "not exists(p in Part where p.cost * p.cost * p.cost = 1)",
  "sum(c * c * c for c in parts.cost) != 1",
  "count(p in Part where p.made + 1 year > p.made - 1 year) >= 0",
  "count(dates(p.made, p.made + 1 day) for p in Item.parts) >= 0",
  "all(u.salary * u.salary * u.salary != 1 for u in watchers)",
];

interface Read {
  readonly shown: string;
  run(context: Context): Promise<unknown>;
}

function randomQueries(dice: Dice, app: Application) {
  const maybe = <Value>(odds: number, value: Value): Value | undefined => (dice(odds) === 0 ? value : undefined);
  const source = (kind: string) => randomSource(dice, kind, { depth: 1 + dice(3), asCaller: true });
  const criteria = {
    where: maybe(2, `${oneOf(dice, RISKS)} and ${source("bool")}`) ?? (dice(3) > 0 ? source("bool") : undefined),
    q: maybe(5, oneOf(dice, SEARCHES)),
    titles: true,
  };
  const expand = maybe(2, [oneOf(dice, EXPANSIONS)]);
  const list = {
    ...criteria,
    expand,
    sort: maybe(2, [oneOf(dice, ["", "-"]) + oneOf(dice, PATHS)]),
    limit: 2,
    count: true,
  };
  const totals = {
    ...criteria,
    value: `${oneOf(dice, ["sum", "max"])}(${source("number")})`,
    by: maybe(2, oneOf(dice, [...PATHS, "week of seen"])),
  };
  const [entity, id] = [oneOf(dice, [...app.model.entities.values()]), 1 + dice(8)];
  return { list, totals, entity, id, expand: entity.name === "Item" ? expand : [] };
}

function randomRead(dice: Dice, app: Application): Read {
  const item = entityNamed(app.model, "Item");
  const { list, totals, entity, id, expand } = randomQueries(dice, app);
  const twoPages = async (context: Context) => {
    const first = await listRecords(context, item, list);
    return [first, first.next && (await listRecords(context, item, { ...list, after: first.next }))];
  };
  const one = async (context: Context) => [
    await readRecord(context, entity, id, { titles: true, expand }),
    await readableFields(context, entity, id),
  ];
  return oneOf<Read>(dice, [
    { shown: JSON.stringify(list), run: twoPages },
    { shown: JSON.stringify(list), run: twoPages },
    { shown: JSON.stringify(totals), run: (context) => readTotals(context, item, totals) },
    { shown: `${entity.name} ${id}`, run: one },
  ]);
}

async function answerTo(read: Read, context: Context): Promise<{ answer?: unknown; codes?: string[] }> {
  try {
    return { answer: await read.run(context) };
  } catch (error) {
    const refusal = asRefusal(error);
    if (refusal === undefined) throw new Error(read.shown, { cause: error });
    return { codes: refusal.faults.map(({ code, message }) => `${code} ${formatMessage(message)}`) };
  }
}

describe.each(engines)("%s", (engine) => {
  test("changing data that is hidden from a caller changes none of their reads", {
    timeout: 120_000 * ROUNDS,
  }, async () => {
    const app = await openPlayground(engine, WITH_LINKS);
    const tally = { changes: 0, answered: 0 };
    for (let seed = SEED; seed < SEED + DATA_SETS; seed++) {
      const dice = seededDice(seed);
      const data = randomData(dice, app.model);
      const caller = callerFor(seed, app, data);
      const context = contextFor(app, caller);
      const reads = Array.from({ length: READS }, () => randomRead(dice, app));

      await store(app, data);
      const before = [];
      for (const read of reads) before.push(await answerTo(read, context));
      tally.changes += changeHiddenData(dice, app, data, caller);
      tally.answered += before.filter(({ answer }) => answer !== undefined).length;
      await store(app, data);
      for (const [index, read] of reads.entries()) {
        expect(await answerTo(read, context), `seed ${seed}: ${read.shown}`).toEqual(before[index]);
      }
    }
    expect(tally.changes).toBeGreaterThan(DATA_SETS * 25);
    expect(tally.answered).toBeGreaterThan(DATA_SETS * READS * 0.75);
  });

  test("a list that is gathered grant by grant has just the records that the caller may read", async () => {
    const app = await openPlayground(engine, WITH_LINKS.replace(/^(?=\| Clerk +\| read)/m, FAR_GRANTS));
    let found = 0;
    for (let seed = SEED; seed < SEED + 2 * DATA_SETS; seed++) {
      const data = randomData(seededDice(seed), app.model);
      const caller = callerFor(seed, app, data);
      const context = contextFor(app, caller);
      await store(app, data);
      for (const entity of app.model.entities.values()) {
        const plan = prepare(context, (statement) => {
          statement.gathers = true;
          const { frame, row } = openMatches(statement, entity, {}, false);
          return { sql: frame.select([row.id], sql` ORDER BY 1`) };
        });
        const ids = (await run(context, plan)).map(([id]) => Number(id));
        expect(ids, `seed ${seed}: ${entity.name}`).toEqual(
          new MemoryWorld(app, data, caller, "caller").records(entity.name),
        );
        found += ids.length;
      }
    }
    expect(found).toBeGreaterThan(DATA_SETS * 10);
  });
});

describe.each(engines)("search on %s", (engine) => {
  test("finds nothing by a title, number or label that is hidden from the caller", {
    timeout: 120_000 * ROUNDS,
  }, async () => {
    const app = await openPlayground(engine, WITH_LINKS);
    const tally = { found: 0, changedForOthers: 0 };
    for (let seed = SEED; seed < SEED + DATA_SETS; seed++) {
      const dice = seededDice(seed);
      const data = randomData(dice, app.model);
      const caller = callerFor(seed, app, data);
      const searches = Array.from({ length: READS / 2 }, (): Read => {
        const entity = entityNamed(app.model, oneOf(dice, ["Item", "Item", "Part", "User"]));
        const q = oneOf(dice, [...SEARCHES, ...MORE_SEARCHES]);
        const run = async (context: Context) => (await listRecords(context, entity, { q, fields: ["id"] })).items;
        return { shown: `seed ${seed}: ${entity.name} ${q}`, run };
      });
      const answers = async () => {
        await store(app, data);
        const [own, trusted] = [[], []] as [unknown[], unknown[]];
        for (const search of searches) {
          const answer = await answerTo(search, contextFor(app, caller));
          tally.found += Number(Array.isArray(answer.answer) && answer.answer.length > 0);
          own.push([search.shown, answer]);
          trusted.push(await answerTo(search, contextFor(app, APPLICATION)));
        }
        return { own, trusted };
      };

      const before = await answers();
      changeHiddenData(dice, app, data, caller);
      const after = await answers();
      expect(after.own).toEqual(before.own);
      tally.changedForOthers += after.trusted.filter((one, at) => !isDeepStrictEqual(one, before.trusted[at])).length;
    }
    expect(Math.min(tally.found, tally.changedForOthers)).toBeGreaterThan(DATA_SETS * 3);
  });
});

type ToolCall = [name: string, given: Record<string, unknown>];

function randomToolCall(dice: Dice, app: Application): ToolCall {
  const { list, totals, entity, id, expand } = randomQueries(dice, app);
  return oneOf<ToolCall>(dice, [
    ["list_records", { entity: "Item", ...list }],
    ["list_records", { entity: "Item", ...list }],
    ["totals", { entity: "Item", ...totals }],
    ["get_record", { entity: entity.name, id, expand, titles: true }],
  ]);
}

describe.each(engines)("MCP on %s", (engine) => {
  test("changing data that is hidden from a caller changes nothing that their assistant is told", {
    timeout: 120_000 * ROUNDS,
  }, async () => {
    const app = await openPlayground(engine, WITH_LINKS);
    const { url } = await serveSite({ app });
    const tally = { changes: 0, answered: 0 };
    for (let seed = SEED; seed < SEED + DATA_SETS / 2; seed++) {
      const dice = seededDice(seed);
      const data = randomData(dice, app.model);
      const users = data.get("User") ?? new Map();
      const user = 1 + (seed % users.size);
      const activate = () => users.set(user, new Map(users.get(user)).set("active", true));
      const caller = callersIn(app, data).find((one) => one.user === user) ?? SIGNED_OUT;
      const calls: ToolCall[] = [["describe", {}], ...Array.from({ length: READS }, () => randomToolCall(dice, app))];
      const answers = async () => {
        // Users cannot read whether they are active, and their tokens go with them when the data is replaced.
        activate();
        await store(app, data);
        const assistant = await connectAssistant(url, await apiToken(app, user), VERSIONS[seed % 2]);
        const all = [];
        for (const call of calls) all.push({ call, ...(await assistant.call(...call)) });
        return all;
      };

      const before = await answers();
      tally.changes += changeHiddenData(dice, app, data, caller);
      tally.answered += before.filter(({ isError }) => !isError).length;
      expect(await answers(), `seed ${seed}`).toEqual(before);
      expect(before.filter(({ body }) => body.code === "INTERNAL_ERROR")).toEqual([]);
    }
    expect(tally.changes).toBeGreaterThan((DATA_SETS / 2) * 25);
    expect(tally.answered).toBeGreaterThan((DATA_SETS / 2) * READS * 0.7);
  });
});

/** A value under a condition, and a loop over records that may be hidden. */
function randomDocument(dice: Dice, app: Application): Read & { whole: Read["run"]; hasLists: boolean } {
  const source = (kind: string) => randomSource(dice, kind, { depth: dice(3), asCaller: true });
  const list = oneOf(dice, ["parts", "parts where not p.secret", "parts where p.cost > 1", "Part where p.item = this"]);
  const looped = `join(p.${oneOf(dice, ["label", "maker.name", "item.name"])} for p in ${list}, ",")`;
  const shown =
    dice(3) === 0
      ? looped
      : `if ${dice(2) ? "true" : source("bool")} then plain(${source(oneOf(dice, ["number", "text"]))}) else ""`;
  const expr = checked(app.model, "Item", shown);
  if (typeof expr === "string") return randomDocument(dice, app);
  const variables = new Map([["this", 1 + dice(8)]]);
  return {
    shown,
    hasLists: someNode(
      expr,
      ({ kind, type }) => type.kind === "list" && (kind === "field" || kind === "old" || kind === "records"),
    ),
    run: (context) => evaluate(expr, new CompleteWorld(new Workspace(context), yieldIfDue), variables),
    whole: (context) => evaluate(expr, new Workspace(context), variables),
  };
}

describe.each(engines)("documents on %s", (engine) => {
  test("have no gaps, and tell no more of hidden data than that a list lacks a record", {
    timeout: 120_000 * ROUNDS,
  }, async () => {
    const app = await openPlayground(engine, WITH_LINKS);
    const tally = { answered: 0, refused: 0 };
    for (let seed = SEED; seed < SEED + DATA_SETS; seed++) {
      const dice = seededDice(seed);
      const data = randomData(dice, app.model);
      const caller = callerFor(seed, app, data);
      const context = contextFor(app, caller);
      const documents = Array.from({ length: READS }, () => randomDocument(dice, app));

      await store(app, data);
      const before = [];
      for (const document of documents) before.push(await answerTo(document, context));
      changeHiddenData(dice, app, data, caller);
      await store(app, data);
      for (const [index, document] of documents.entries()) {
        const [after, about] = [await answerTo(document, context), `seed ${seed}: ${document.shown}`];
        const isRefused = [before[index], after].some((one) => one?.codes?.[0]?.startsWith("FORBIDDEN"));
        if (!(isRefused && document.hasLists)) expect(after, about).toEqual(before[index]);
        if (after.codes === undefined) expect(after.answer, about).toEqual(await document.whole(context));
        tally[after.codes ? "refused" : "answered"]++;
      }
    }
    expect(Math.min(tally.answered, tally.refused)).toBeGreaterThan(DATA_SETS * READS * 0.15);
  });
});
