import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import type { Command } from "../../src/engine/write/command.ts";
import { write } from "../../src/engine/write/write.ts";
import { rulePlans } from "../../src/plan/rules.ts";
import { specification } from "../migration/support.ts";
import { codesOf, faultsOf, startApplication, type TestApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";

interface Branch {
  most: number;
  rate: number;
}

interface Loan {
  branch: number | null;
  tag: string | null;
  days: number | null;
  out: boolean;
}

interface Library {
  readonly branches: Map<number, Branch>;
  readonly loans: Map<number, Loan>;
}

const library = (rules: string[], more: string[] = []): string =>
  specification({
    entities: {
      Branch: ["most | integer", "rate | integer", "loans | Loan via branch", "lent | = sum(loans.days)"],
      Loan: [
        ...["branch | Branch", "tag | text", "days | integer", "out | boolean", "fee | = days * branch.rate"],
        ...["share | = days / sum(branch.loans.days)", ...more],
      ],
    },
    rules,
  }).replace("| Entity | Rule |\n|---|---|", "| Entity | Rule | When |\n|---|---|---|");

const FIRST_BRANCH: Branch = { most: 4, rate: 1 };

async function withBranches(source: string, engine: (typeof engines)[number]): Promise<TestApplication> {
  const world = await startApplication(source, engine);
  for (let count = 0; count < 2; count++) await world.create(APPLICATION, "Branch", { ...FIRST_BRANCH });
  return world;
}

const seldomEmpty = <Item>(items: fc.Arbitrary<Item>) => fc.option(items, { freq: 8 });

const step = fc.record({
  kind: fc.constantFrom("create", "create", "create", "update", "update", "delete", "branch"),
  pick: fc.nat(),
  whole: fc.boolean(),
  branch: fc.record({ most: fc.integer({ min: 2, max: 7 }), rate: fc.integer({ min: 1, max: 3 }) }),
  loan: fc.record({
    branch: seldomEmpty(fc.integer({ min: 1, max: 2 })),
    tag: seldomEmpty(fc.constantFrom("a", "A", "b")),
    days: seldomEmpty(fc.integer({ min: -3, max: 4 })),
    out: fc.boolean(),
  }),
});

type Step = typeof step extends fc.Arbitrary<infer Each> ? Each : never;

const batches = (seed: number): Step[][] =>
  fc.sample(fc.array(step, { minLength: 1, maxLength: 8 }), { seed, numRuns: 40 });

/** Takes the step in the library, and gives the command that should do the same. */
function take({ branches, loans }: Library, { entity }: TestApplication, given: Step, newId: number): Command {
  const { kind, pick, whole, branch, loan } = given;
  if (kind === "branch") {
    branches.set(1 + (pick % 2), branch);
    return { kind: "update", entity: entity("Branch"), id: 1 + (pick % 2), values: { ...branch } };
  }
  const stored = [...loans].filter(([id]) => id > 0);
  const [id, before] = stored[pick % stored.length] ?? [];
  if (kind === "create" || id === undefined || before === undefined) {
    loans.set(newId, { ...loan });
    return { kind: "create", entity: entity("Loan"), values: { ...loan } };
  }
  if (kind === "delete") {
    loans.delete(id);
    return { kind, entity: entity("Loan"), id };
  }
  const values = whole ? loan : { days: loan.days };
  loans.set(id, { ...before, ...values });
  return { kind: "update", entity: entity("Loan"), id, values: { ...values } };
}

const emptyLibrary = (): Library => ({ branches: new Map([1, 2].map((id) => [id, FIRST_BRANCH])), loans: new Map() });

/** Gives the new loans the ids that the database chose. */
function noteIds({ loans }: Library, results: readonly unknown[]): void {
  for (const [id, loan] of [...loans].filter(([id]) => id < 0)) {
    loans.delete(id);
    loans.set(Number((results[-1 - id] as { id: unknown }).id), loan);
  }
}

const total = (loans: readonly Loan[]): number => loans.reduce((sum, { days }) => sum + (days ?? 0), 0);

const othersOf = (loan: Loan, peers: readonly Loan[]): Loan[] => peers.filter((peer) => peer !== loan);

const hasTag = (loan: Loan, { tag }: Loan): boolean => tag !== null && loan.tag?.toLowerCase() === tag.toLowerCase();

/** Each with its `When`, and what it means for a loan among those of its branch, and among all. */
const RULES: [string, (loan: Loan, peers: Loan[], branch: Branch, all: Loan[]) => boolean][] = [
  [
    "count(l in Loan where l.branch = branch and lower(l.tag) = lower(tag)) < branch.most | branch is not empty",
    (loan, peers, { most }) => peers.filter((peer) => hasTag(peer, loan)).length < most,
  ],
  [
    "sum(l.fee for l in branch.loans) <= branch.most | out and branch is not empty",
    ({ out }, peers, { most, rate }) => !out || total(peers) * rate <= most,
  ],
  [
    "branch.lent <= branch.most | out and branch.rate > 1",
    ({ out }, peers, { most, rate }) => !out || rate < 2 || total(peers) <= most,
  ],
  [
    "sum(l.days for l in Loan where l.out) <= 3 | branch.rate < 3 and not out",
    ({ out }, _peers, { rate }, all) => out || rate > 2 || total(all.filter((each) => each.out)) <= 3,
  ],
  [
    "exists(l in branch.loans where l.out) or count(l in Loan where l.branch = branch) < 2 | branch is not empty",
    (_loan, peers) => peers.some(({ out }) => out) || peers.length < 2,
  ],
  [
    "sum(l.days for l in branch.loans where l != this and l.out) + days <= branch.most | branch is not empty and out",
    (loan, peers, { most }) => !loan.out || (loan.days !== null && total(peers.filter(({ out }) => out)) <= most),
  ],
  [
    'count(l in Loan where l.branch = branch and l != this and l.days > 0) - days < 3 | branch is not empty and lower(tag) = "a"',
    (loan, peers) =>
      loan.tag?.toLowerCase() !== "a" ||
      (loan.days !== null && othersOf(loan, peers).filter(({ days }) => Number(days) > 0).length - loan.days < 3),
  ],
  [
    "days <= branch.lent / 2 + branch.most - 2 | out and days is not empty and branch is not empty",
    ({ out, days }, peers, { most }) => !out || days === null || days <= total(peers) / 2 + most - 2,
  ],
  [
    "count(branch.loans) < 3 or days + 1 >= avg(l.days for l in branch.loans where l != this) | days > -2 and out",
    (loan, peers) => {
      const others = othersOf(loan, peers).filter(({ days }) => days !== null);
      const isCovered = loan.out && loan.days !== null && loan.days > -2 && peers.length >= 3;
      return !isCovered || (others.length > 0 && Number(loan.days) + 1 >= total(others) / others.length);
    },
  ],
  [
    "not exists(l in Loan where l.branch = branch and l != this and l.days > days + 3) | out",
    (loan, peers) =>
      !loan.out ||
      !othersOf(loan, peers).some(({ days }) => days !== null && loan.days !== null && days > loan.days + 3),
  ],
  [
    "sum(l.days for l in Loan where l.branch = branch and l.days <= days) > -5 | out",
    ({ out, days }, peers) =>
      !out || days === null || total(peers.filter((peer) => peer.days !== null && peer.days <= days)) > -5,
  ],
  [
    "coalesce(first(l.days for l in branch.loans where l.days < days order by l.days desc), days) + 4 > days | days > 0",
    ({ days }, peers) => {
      const shorter = peers.flatMap((peer) => (peer.days !== null && peer.days < Number(days) ? peer.days : []));
      return Number(days) <= 0 || shorter.length === 0 || Math.max(...shorter) + 4 > Number(days);
    },
  ],
  [
    "share <= 1.5 | out and days is not empty and branch is not empty",
    ({ out, days }, peers) => !out || days === null || (total(peers) !== 0 && days / total(peers) <= 1.5),
  ],
  [
    "3 - days * branch.lent < 6 | out and branch is not empty",
    ({ out, days }, peers) => !out || (days !== null && 3 - days * total(peers) < 6),
  ],
  [
    "sum(branch.loans.days) / days < 3 | out and days != 0 and days is not empty and branch is not empty",
    ({ out, days }, peers) => !out || !days || total(peers) / days < 3,
  ],
];

const DEFAULTS = [
  "place | integer | count(l in Loan where l.branch = branch and lower(l.tag) = lower(tag))",
  "fees | integer | sum(l.fee for l in branch.loans where l.out)",
  "shorter | integer | sum(l.days for l in Loan where l.branch = branch and l.days < days)",
  "alike | integer | count(l in Loan where l.branch.rate = branch.rate)",
  "busy | integer | count(l in Loan where l.branch.lent > 2)",
  "longest | integer | max(l.days for l in Loan where l.tag = tag)",
  "least | integer | min(l.fee for l in branch.loans)",
  "any_out | boolean | exists(l in Loan where l.out and l.days = days)",
  "all_out | boolean | all(l.out for l in Loan where l.days = days)",
  "latest | text | first(l.tag for l in branch.loans order by l.days desc, l.id)",
  "cheapest | integer | first(l.id for l in Loan where l.out order by l.fee)",
  "nearest | integer | first(l.id for l in branch.loans order by abs(l.days - days), l.tag desc)",
  "usual | decimal(4) | avg(l.fee for l in branch.loans where l.out)",
];

describe.each(engines)("rules and defaults over a group on %s", (engine) => {
  test.each(RULES)("a batch is refused at the first command after which any record breaks %s", async (rule, holds) => {
    const world = await withBranches(library([`Loan | ${rule}`]), engine);
    expect(rulePlans(world.app.model).at(-1)?.groups).toBeDefined();
    const isSound = ({ branches, loans }: Library, all = [...loans.values()]): boolean =>
      all.every((loan) => {
        const branch = branches.get(loan.branch ?? 0);
        const peers = all.filter((other) => other.branch === loan.branch);
        return branch === undefined || holds(loan, peers, branch, all);
      });
    let stored = emptyLibrary();
    const outcomes = { stored: 0, refused: 0 };
    for (const batch of batches(11)) {
      const next = structuredClone(stored);
      const taken = batch.map((each, at) => ({ command: take(next, world, each, -1 - at), sound: isSound(next) }));
      const commands = taken.map(({ command }) => command);
      const breaking = taken.findIndex(({ sound }) => !sound);
      const writing = write(world.app, APPLICATION, commands);
      outcomes[breaking < 0 ? "stored" : "refused"] += 1;
      if (breaking < 0) {
        noteIds(next, await writing);
        stored = next;
      } else {
        const [{ code, request = 0 } = {}] = await faultsOf(writing);
        expect({ code, request }).toEqual({ code: "RULE_BROKEN", request: breaking });
      }
    }
    expect(Math.min(outcomes.stored, outcomes.refused)).toBeGreaterThan(2);
  });

  test("a default is the same in a batch as it is in a write of its own", async () => {
    const source = library([], DEFAULTS);
    const [together, apart] = [await withBranches(source, engine), await withBranches(source, engine)];
    const [one, other] = [emptyLibrary(), emptyLibrary()];
    const fields = DEFAULTS.map((row) => row.split(" ")[0] ?? "");
    const defaultsIn = async ({ list }: TestApplication) =>
      (await list(APPLICATION, "Loan", { sort: ["-id"] })).map((loan) => fields.map((name) => loan[name]));
    const steps = batches(12).flat();
    for (let start = 0; start < steps.length; start += 25) {
      const batch = steps.slice(start, start + 25);
      const commandsFor = (state: Library, world: TestApplication): Command[] =>
        batch.map((each, at) => take(state, world, each, -1 - at));
      noteIds(one, await write(together.app, APPLICATION, commandsFor(one, together)));
      const results = [];
      for (const command of commandsFor(other, apart))
        results.push(...(await write(apart.app, APPLICATION, [command])));
      noteIds(other, results);
      expect(await defaultsIn(together)).toEqual(await defaultsIn(apart));
    }
  });

  test("a new record that a sum only passes through is not taken for one of its items", async () => {
    const rule = "Loan | sum(l.days for l in Branch.loans) <= 3 | branch is not empty";
    const { app, entity, create } = await withBranches(library([rule]), engine);
    for (const days of [0, 0, -5]) await create(APPLICATION, "Loan", { branch: 1, days });
    const loan = (days: number): Command => ({ kind: "create", entity: entity("Loan"), values: { branch: 1, days } });
    const thirdBranch: Command = { kind: "create", entity: entity("Branch"), values: {} };
    expect(await codesOf(write(app, APPLICATION, [loan(1), thirdBranch, loan(10)]))).toContain("RULE_BROKEN");
  });

  test("a sum that does not fit refuses nothing while the rule covers no record", async () => {
    const rule = "Loan | sum(l.days * l.days * l.days for l in Loan where l.branch = branch) < 9 | out";
    const { create } = await withBranches(library([rule]), engine);
    expect(await create(APPLICATION, "Loan", { branch: 1, days: 4e15 })).toMatchObject({ id: 1 });
    expect(await codesOf(create(APPLICATION, "Loan", { branch: 1, out: true }))).toEqual(["INVALID_VALUE"]);
  });

  test("a list inside a query is not taken for the query's own item", async () => {
    const rule = "Loan | not exists(l in Loan where l != this and sum(range(l.days, days)) > 8) | out";
    const { create } = await withBranches(library([rule]), engine);
    await create(APPLICATION, "Loan", { days: 4, out: true });
    await create(APPLICATION, "Loan", { days: 3 });
    expect(await codesOf(create(APPLICATION, "Loan", { days: 2 }))).toEqual(["RULE_BROKEN"]);
  });

  test("a long sum of a record's own values is held against its group's total", async () => {
    const rule = `Loan | ${Array(700).fill("days").join(" + ")} <= branch.lent + 700 | branch is not empty`;
    const { create } = await withBranches(library([rule]), engine);
    await create(APPLICATION, "Loan", { branch: 1, days: 1 });
    expect(await codesOf(create(APPLICATION, "Loan", { branch: 1, days: -2 }))).toEqual(["RULE_BROKEN"]);
  });

  test.each(["created_at + 1 day < now", "late"])(
    "a rule When %s is checked for the whole group, though no answer changes",
    async (when) => {
      const rule = `Loan | not exists(l in Loan where l.branch = branch and l.days > days) | ${when}`;
      const { create, clock } = await withBranches(library([rule], ["late | = created_at + 1 day < now"]), engine);
      for (const days of [1, 2]) await create(APPLICATION, "Loan", { branch: 1, days });
      clock.time = clock.now() + 2 * 86_400_000;
      expect(await codesOf(create(APPLICATION, "Loan", { branch: 1, days: 0 }))).toEqual(["RULE_BROKEN"]);
    },
  );

  test("a search for the records that an item bears on may fail on one that the rule does not cover", async () => {
    const rule = "Loan | not exists(l in Loan where l.days > days * days * days) | out";
    const { create } = await withBranches(library([rule]), engine);
    await create(APPLICATION, "Loan", { days: -4e15 });
    await create(APPLICATION, "Loan", { days: 2, out: true });
    expect(await codesOf(create(APPLICATION, "Loan", { days: 9 }))).toEqual(["RULE_BROKEN"]);
  });
});
