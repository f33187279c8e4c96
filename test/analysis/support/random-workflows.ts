import fc from "fast-check";
import { type ScenarioParts, ScenarioPlayer } from "../../../src/features/scenarios/player.ts";
import type { Model } from "../../../src/model/model.ts";
import type { Actor, ScenarioPerson, ScenarioStep } from "../../../src/model/scenario.ts";
import { table, under } from "../../compiler/specification.ts";

// A random workflow reads so few values that every sequence of steps can be tried on the real engine.

const STATES = ["A", "B", "C"];
const ACTIONS = ["one", "two", "three"];
const CONDITIONS = [
  "flag",
  "not flag",
  "level = 1",
  "level = kept",
  "exists(notes)",
  "sum(notes.cost) > 1",
  "signer is empty",
  "best is empty",
];
const ATOMS = [
  ...CONDITIONS,
  "level != kept",
  "kept != sum(notes.cost)",
  "signer = created_by",
  "kept > 1",
  "exists(n in notes where n.done)",
  "count(marks) = 1",
  "kept != total",
  "kept != count(notes)",
  "best.done",
];
const OF_NOTES = [
  "done",
  "not done and doc.state = C",
  "cost > 1",
  "cost > doc.level",
  "done and doc.state = A",
  "done and not doc.flag",
];
const EFFECTS = [
  "",
  "set flag = true",
  "set flag = not flag",
  "set kept = level",
  "set kept = sum(notes.cost)",
  "set signer = me",
  "forget signer",
  "if flag: set level = 0; else: set kept = 1",
  "for n in notes: set n.done = true",
  "for n in notes where n.done: delete n",
  "for n in notes: set kept = least(kept + n.cost, 2)",
  "if not exists(notes): for i in range(1, 2): create Note(doc = this, cost = i)",
  "for n in notes: if n.cost > level: refuse CONDITION_NOT_MET",
  "call ask",
  "set marks = (if flag then X else Y, X)",
  "set best = first(n for n in notes order by n.cost desc)",
  "let n = best; delete n; set kept = coalesce(n.twice, 0)",
  "find or create Note(doc = this, cost = 1) as n; set n.done = flag",
  "if state = B: do settle",
  "for n in notes: do tick(up = flag) on n",
];
const OF_REPLIES = ["set flag = true", "set kept = level", "do settle", "for n in notes: set n.done = false"];
const OF_NOTE_ROWS = [
  "",
  "set doc.flag = false",
  "set doc.kept = sum(doc.notes.cost)",
  "if doc.flag: set doc.level = 1",
];
/** The effects of creating a Note and of deleting one. */
const RUNNING_TOTALS = [
  ["set doc.kept = doc.kept + cost", "set doc.kept = doc.kept - cost"],
  ["set doc.kept = doc.kept + 1", "set doc.kept = doc.kept - 1"],
];
const OF_UPDATES = ["", "set flag = false", "if old.level = 1: set kept = 1", "if state = B: do settle"];

/** Each specification has one more way in, so that a search has only one more step to try. */
const WAYS_IN = ["failure", "inbound", "application", "part"] as const;

const one = <Item>(items: readonly Item[]) => fc.constantFrom(...items);
const only = (isWanted: boolean, text: string): string => (isWanted ? text : "");
const condition = one(["", "", ...CONDITIONS]);
const row = (action: string, who: readonly string[]) =>
  fc
    .tuple(one(["A", "A, B", "B", "B, C"]), one(["", ...STATES]), one(who), condition, one(EFFECTS))
    .map(([from, to, taker, when, effect]) => `${action} | ${from} | ${to} | ${taker} | ${when} | ${effect}`);
const grantWhere = (prefix: string) => one(["", `${prefix}state = A`, `${prefix}state != C`, `not ${prefix}flag`]);
const promise = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.tuple(one(STATES), one(ATOMS)).map(([state, atom]) => `be | Doc | state = ${state} and ${atom}`),
  },
  fc.tuple(one(ATOMS), one(ATOMS)).map((atoms) => `be | Doc | ${atoms.join(" and ")}`),
  one(OF_NOTES).map((where) => `be | Note | ${where}`),
);

export const workflows: fc.Arbitrary<string> = fc
  .record({
    rows: fc.tuple(...ACTIONS.map((action) => row(action, ["Member", "Member where created_by != me"]))),
    timer: row("lapse", ["after 1 day"]),
    reply: one(OF_REPLIES),
    noteRows: fc.oneof(fc.tuple(one(OF_NOTE_ROWS), one(OF_NOTE_ROWS)), one(RUNNING_TOTALS)),
    update: one(OF_UPDATES),
    wayIn: one(WAYS_IN),
    extra: fc.tuple(one(["state = A", "state != A", "flag"]), one(OF_REPLIES), one(OF_NOTE_ROWS)),
    rule: one(["Doc | kept <= 2 | ", "Doc | state = A | changed(level)", "Doc | sum(notes.cost) <= 1 | flag"]),
    grants: fc.tuple(grantWhere(""), grantWhere("doc.")),
    promises: fc.uniqueArray(promise, { minLength: 6, maxLength: 6 }),
  })
  .map(({ rows, timer, reply, noteRows, update, wayIn, extra: [finds, onDoc, onNote], rule, grants, promises }) =>
    [
      under(
        "## Entities",
        under(
          "### Doc",
          table(
            "Field | Type | Default | Options",
            "level | integer | 0 | required",
            "kept | integer | 0 | system",
            "flag | boolean | | system",
            "signer | User | | system",
            "notes | Note via doc | | ",
            "total | = sum(notes.cost) | | ",
            "best | Note | | system, clear on delete",
            "marks | some of X, Y | | system",
          ),
        ),
        under(
          "### Note",
          table(
            "Field | Type | Options",
            "doc | Doc | parent",
            "cost | integer | required",
            "done | boolean | system",
            "twice | = cost * 2 | ",
          ),
        ),
      ),
      under(
        "## States",
        under(
          "### Doc",
          table(
            "Action | From | To | Who | When | Then",
            "create | | A | | | ",
            ...rows,
            timer,
            `update | | | | | ${update}`,
            "settle | B | C | system | | ",
            `sweep | | | system | | ${onDoc}`,
          ),
        ),
        under(
          "### Note",
          table(
            "Action | Who | Asks | Then",
            `create | | | ${noteRows[0]}`,
            `update | | | ${onNote}`,
            `delete | | | ${noteRows[1]}`,
            "tick | system | up: boolean | set done = up",
          ),
        ),
        only(
          wayIn === "application",
          under(
            "### The application",
            table("Action | Who | Then", `run | Member | for d in Doc where d.${finds}: do sweep on d`),
          ),
        ),
      ),
      under("## Rules", table("Entity | Rule | When", rule)),
      under(
        "## Permissions",
        table(
          "Role | May | Entity | Where",
          "Member | read | Doc, Note | ",
          "Member | create | Doc | ",
          `Member | update | Doc | ${grants[0]}`,
          `Member | create, delete${only(wayIn === "part", ", update")} | Note | ${grants[1]}`,
        ),
        table("Never | Entity | Where", ...promises),
      ),
      under(
        "## Calls",
        under(
          "### ask",
          table(
            "Setting | Value",
            "For | Doc",
            "Request | POST https://example.com",
            `On success | ${reply}`,
            ...(wayIn === "failure" ? [`On failure | ${onDoc}`] : []),
          ),
        ),
        only(
          wayIn === "inbound",
          under(
            "### report",
            table(
              "Setting | Value",
              "For | Doc",
              "Receives | level: integer",
              "Verified with | nothing",
              `Finds | ${finds}`,
              `Then | set level = request.level; ${onDoc}`,
            ),
          ),
        ),
      ),
    ].join("\n"),
  );

const PEOPLE: readonly ScenarioPerson[] = [{ roles: [] }, { roles: [] }];
const [ANN, BOB] = [1, 2].map((id): Actor => ({ kind: "person", id })) as [Actor, Actor];
const DOC = { entity: "Doc", id: 1 };
const MOST_NOTES = 2;

function stepsWith({ calls, application, source }: Model, notes: readonly number[], level: unknown): ScenarioStep[] {
  const updating = (values: Extract<ScenarioStep, { kind: "update" }>["values"]): ScenarioStep => {
    return { kind: "update", as: ANN, record: DOC, values };
  };
  const room = MOST_NOTES - notes.length;
  return [
    ...ACTIONS.flatMap((action) =>
      [ANN, BOB].map((as): ScenarioStep => ({ kind: "act", as, action, record: DOC, values: {} })),
    ),
    updating({ level: Number(level) === 0 ? 1n : 0n }),
    ...(room > 0 ? [updating({ notes: { parts: [{ cost: 1n }] } })] : []),
    ...notes.map((id): ScenarioStep => ({ kind: "delete", as: ANN, record: { entity: "Note", id } })),
    ...notes.slice(0, 1).map((id) => updating({ notes: { parts: [{ cost: 1n }, { id, _delete: true }] } })),
    { kind: "wait", until: {} },
    { kind: "reply", call: "ask", values: {} },
    ...(source.includes("On failure") ? [{ kind: "fail", call: "ask", values: {} } as const] : []),
    ...(calls.has("report") ? [{ kind: "receive", call: "report", values: { level: 1n } } as const] : []),
    ...application.transitions.map(({ action }): ScenarioStep => ({ kind: "act", as: ANN, action, values: {} })),
    ...(source.includes("delete, update") ? notes.slice(0, 1) : []).map((id) =>
      updating({ notes: { parts: [{ id, cost: 2n }] } }),
    ),
  ];
}

/** The lines of the promises that are broken within that many steps of creating one Doc. It goes breadth first. */
export async function brokenWithin(parts: ScenarioParts & { model: Model }, most: number): Promise<Set<number>> {
  const player = await ScenarioPlayer.open(parts, PEOPLE);
  if (player === undefined) throw new Error("The accounts were refused");
  const { app, clock } = player.runner;
  const { database } = app;
  const named = await database.query(
    "SELECT name FROM sqlite_master WHERE lower(name) IN ('doc', 'note', '_calls', '_timers')",
    [],
  );
  const tables = named.map(([name]) => `"${name}"`);
  if (tables.length !== 4) throw new Error(`Not all tables were found: ${tables}`);

  const save = async () => ({
    time: clock.time,
    rows: await Promise.all(tables.map((name) => database.query(`SELECT * FROM ${name}`, []))),
    notes: (await database.query("SELECT id FROM note ORDER BY id", [])).map(([id]) => Number(id)),
    level: (await database.query("SELECT level FROM doc", []))[0]?.[0],
  });
  const restore = ({ time, rows }: Awaited<ReturnType<typeof save>>) =>
    database.transaction(async (transaction) => {
      clock.time = time;
      await transaction.query("PRAGMA defer_foreign_keys = ON", []);
      for (const name of tables) await transaction.query(`DELETE FROM ${name}`, []);
      for (const [at, name] of tables.entries()) {
        for (const values of rows[at] ?? [])
          await transaction.query(`INSERT INTO ${name} VALUES (${values.map((_, place) => `$${place + 1}`)})`, [
            ...values,
          ]);
      }
    }, "everything");
  const meaning = async (): Promise<string> => {
    const questions = [
      "SELECT state, level, kept, flag, signer, marks, (SELECT count(*) FROM note WHERE id <= best) FROM doc",
      "SELECT cost, done FROM note ORDER BY id",
      "SELECT count(*) > 0 FROM _calls WHERE status = 'waiting'",
      "SELECT count(*) FROM _timers WHERE status = 'waiting'",
    ];
    return (await Promise.all(questions.map((question) => database.query(question, [])))).join("/");
  };

  const [broken, seen] = [new Set<number>(), new Set<string>()];
  let frontier = [await save()];
  for (let depth = 0; depth <= most; depth++) {
    const next: typeof frontier = [];
    for (const state of frontier) {
      const first: ScenarioStep[] = [{ kind: "create", as: ANN, entity: "Doc", values: {} }];
      await restore(state);
      for (const step of depth === 0 ? first : stepsWith(parts.model, state.notes, state.level)) {
        const played = await player.play(step);
        if ("faults" in played) continue;
        for (const { line } of played.breaches) broken.add(line);
        const key = await meaning();
        if (!seen.has(key)) next.push(await save());
        seen.add(key);
        await restore(state);
      }
    }
    frontier = next;
  }
  await player.close();
  return broken;
}
