import { describe, expect, test } from "vitest";
import { checkPromises } from "../../src/analysis/promises/promises.ts";
import { allDiagnostics } from "../../src/compiler/markdown/suppressions.ts";
import { compileBesideExamples, examples, table, under } from "../compiler/specification.ts";
import { office, type Parts } from "./support/office.ts";

const READS = "Member | read | Doc, Note, Team, User | | ";
const ALLOW = "<!-- allow promise-bypassed: it is meant -->";

async function checked(source: string) {
  const compilation = compileBesideExamples(source);
  if (!compilation.ok) throw new Error(compilation.diagnostics.map(({ message }) => message).join("\n"));
  const { promises, diagnostics } = await checkPromises(compilation.model, compilation.suppressions);
  const found = allDiagnostics(compilation, diagnostics).filter(({ code }) => /promise|silencer/.test(code));
  return { results: promises.map(({ result }) => result), found };
}

/** `⟨a¦b⟩` is `a` where there is a route, and `b` in the nearest specification without one. */
type Case = readonly [name: string, parts: Parts, told: string];
const choose = (parts: Parts, side: "$1" | "$2"): string => office(parts).replace(/⟨(.*?)¦(.*?)⟩/g, side);

const acting = (promise: string, rows: string[], more: Parts = {}): Parts => ({
  ...more,
  rows,
  grants: [READS, ...(more.grants ?? [])],
  promises: [promise],
});
const SIGN = "sign | Open | Signed | Clerk where owner != me | | | ";
const OWN = "sign | Doc | | owner = me";
const FROZEN = "update | Doc | level | state = Closed";
const calls = (name: string, ...rows: string[]): string =>
  under("## Calls", under(`### ${name}`, table("Setting | Value", ...rows)));

const EFFECTS: Case[] = [
  [
    "a loop over what an inbound call brings",
    acting(FROZEN, [], {
      more: calls(
        "push",
        "For | Doc",
        "Receives | items: list of (n: integer)",
        "Verified with | nothing",
        "Finds | state = ⟨Closed¦Open⟩",
        "Then | for i in request.items: if i.n > 3: set level = i.n",
      ),
    }),
    "change the level of a Doc",
  ],
  ["`if`", acting(OWN, [SIGN, "send | Open | | Clerk | | | if flag⟨¦ and owner != me⟩: do sign"]), "`do sign` (line"],
  [
    "`else`",
    acting(OWN, [SIGN, "send | Open | | Clerk | | | if ⟨flag¦owner = me⟩: set level = 1; else: do sign"]),
    "`do sign`",
  ],
  [
    "`refuse`",
    acting(OWN, [SIGN, "send | Open | | Clerk | | | if ⟨flag¦owner = me⟩: refuse FORBIDDEN; do sign"]),
    "`do sign`",
  ],
  [
    "a record that is found",
    acting(FROZEN, ["send | | | Clerk | | | ⟨find or ¦⟩create Doc(title = title) as d; set d.level = 1"]),
    "change the level of a Doc",
  ],
  [
    "a line of a block",
    acting(OWN, [SIGN, "send | Open | | Clerk⟨¦ where owner != me⟩ | | | apply sign"], {
      more: "## Calls\n```effects sign\ndo sign\n```",
    }),
    "`do sign`",
  ],
  [
    "`forget`",
    acting(FROZEN, ["erase | Closed | | Clerk | | | forget title⟨, level¦⟩"]),
    "`forget title, level` (line",
  ],
  [
    "`forget` on a path, in a loop",
    acting(FROZEN, ["erase | | | Clerk | | | for n in notes: forget n.cost, n.doc.⟨level¦title⟩"]),
    "n.doc.level` (line",
  ],
  ["`do`", acting(OWN, [SIGN, "send | Open | | Clerk⟨¦ where owner != me⟩ | | | do sign"]), "`do sign` (line"],
  [
    "`do` after a change of state",
    acting(OWN, [SIGN, "send | Closed | ⟨Open¦Closed⟩ | Clerk | | | do sign"]),
    "move a Doc to Signed",
  ],
  [
    "a chain of rows, on another record",
    acting(OWN, [SIGN, "pass | | | system | ⟨¦owner != me⟩ | | do sign", "send | | | Clerk | | | do pass on other"], {
      fields: ["other | Doc | | "],
    }),
    "`do pass on other` (line 49) and then `do sign` (line 48)",
  ],
  [
    "a loop",
    acting(OWN, [SIGN, "send | | | Clerk | | | for d in Doc where d.flag⟨¦ and d.owner != me⟩: do sign on d"]),
    "`do sign on d`",
  ],
  [
    "a later turn of a loop",
    acting("update | Doc | title | ", [
      'step | | | system | level = 2 | | set title = "x"',
      "step | | | system | | | set ⟨level = level + 1¦flag = true⟩",
      "send | | | Clerk | level = 0 | | for n in notes: do step",
    ]),
    "change the title of a Doc",
  ],
  [
    "rows that set each other off",
    acting(
      FROZEN,
      [
        "pass | | | system | other is empty | | set ⟨level = 1¦flag = true⟩",
        "pass | | | system | | | do pass on other",
        "send | Open | | Clerk | other.state = Open and other.other is not empty | | do pass",
      ],
      { fields: ["other | Doc | | "] },
    ),
    "change the level of a Doc",
  ],
  [
    "an effect that hides the owner meanwhile",
    acting(OWN, [SIGN, "send | Open | | Clerk | | | set owner = empty; ⟨do sign; ¦⟩set owner = me"], {}),
    "`do sign`",
  ],
  [
    "the reply to a call",
    acting(OWN, [SIGN, "send | Open | | Clerk⟨¦ where owner != me⟩ | | | call ask"], {
      more: calls("ask", "For | Doc", "Request | POST https://example.com", "On success | do sign"),
    }),
    "The success of `ask`",
  ],
  ["`set`", acting(FROZEN, ["bump | ⟨Closed¦Open⟩ | Closed | Clerk | | | set level = 1"]), "`set level = 1`"],
  [
    "a reaction to `update`",
    acting(FROZEN, ["update | | | | changed(⟨title¦flag⟩) | | set level = 1"], {
      grants: ["Clerk | update | Doc | title | "],
    }),
    "`update` on a Doc can change the level",
  ],
  [
    "a reaction to `create`",
    acting(FROZEN, [], {
      noteRows: ["create | | set doc.level = 1"],
      grants: ["Clerk | create | Note | | ⟨¦doc.state = Open⟩"],
    }),
    "`create` on a Note can change the level",
  ],
  [
    "a reaction to `delete`",
    acting(FROZEN, [], {
      noteRows: ["delete | ⟨¦doc.state = Open⟩ | set doc.level = 1"],
      grants: ["Clerk | delete | Note | | "],
    }),
    "`delete` on a Note can change the level",
  ],
  [
    "the `Asks` of a `do`",
    acting(FROZEN, ["rate | | | system | | level | ", "send | ⟨Closed¦Open⟩ | | Clerk | | | do rate(level = 3)"]),
    "`do rate(level = 3)`",
  ],
  [
    "`create`",
    acting("create | Note | | cost > 9", ["send | | | Clerk | | | create Note(doc = this, cost = ⟨level¦9⟩)"]),
    "can create a Note",
  ],
  [
    "`delete`",
    acting("delete | Note | | cost > 9", ["send | | | Clerk | | | for n in notes⟨¦ where n.cost < 5⟩: delete n"]),
    "`delete n`",
  ],
  [
    "a parent that an effect deletes",
    acting("delete | Note | | doc.state = Closed", ["drop | ⟨Closed¦Open⟩ | | Clerk | | | delete this"]),
    "`delete this` (line 46) and then `parent` on `doc`",
  ],
  [
    "`clear on delete`",
    acting("update | Doc | hold | not (me is Auditor)", [], {
      fields: ["hold | Team | | fixed, clear on delete"],
      grants: ["⟨Clerk¦Auditor⟩ | delete | Team | | "],
    }),
    "`clear on delete` on `hold`",
  ],
  [
    "an inbound call that anyone can make",
    acting(FROZEN, [], {
      more: [
        calls("ping", "For | Doc", "Verified with | ⟨nothing¦KEY⟩", "Finds | flag", "Then | set level = 1"),
        under("## Constants", table("Name | Value", "KEY | secret")),
      ].join("\n"),
    }),
    "The inbound call `ping`",
  ],
  [
    "a state that the promise names",
    acting("update | Doc | ⟨state¦all but title⟩ | flag", ["sign | Open | Closed | Clerk | | | "]),
    "change the `state` of a Doc",
  ],
];

const SEEN = { fields: ["seen | integer | | system", "twice | = seen * 2 | | "] };
const counting = (fields: string, asks: string, then: string): Parts =>
  acting(`update | Doc | ${fields} | `, [`look | | | Clerk | | ${asks} | ${then}`], SEEN);
const SYSTEM_FIELDS: Case[] = [
  ["a promise that names the field", counting("⟨seen¦⟩", "", "set seen = seen + 1"), "change the seen"],
  ["a field that callers write too", counting("", "", "set ⟨level¦seen⟩ = 1"), "change the level"],
  ["a value that the caller gives", counting("", "n: integer", "let m = ⟨n¦1⟩; set seen = m"), "change the seen"],
  [
    "`clear on delete`",
    acting("update | Doc | | ", [], {
      fields: ["hold | Team | | system⟨, clear on delete¦⟩"],
      grants: ["Clerk | delete | Team | | "],
    }),
    "`clear on delete` on `hold`",
  ],
];

const TOTAL = { fields: ["total | = sum(notes.cost) | | "] };
const PARTS: Case[] = [
  ...["total", "notes", ""].flatMap((fields) =>
    ["create", "update", "delete"].map(
      (verb): Case => [
        `\`${verb}\` of a part, under a promise about ${fields || "the record"}`,
        acting(`update | Doc | ${fields} | state = Closed`, [], {
          ...TOTAL,
          grants: [`Clerk | ${verb} | Note | | ⟨¦doc.state = Open⟩`],
        }),
        `\`${verb}\` on a Note`,
      ],
    ),
  ),
  [
    "a field of a part that the total reads",
    acting("update | Doc | total | ", [], { ...TOTAL, grants: ["Clerk | update | Note | ⟨cost¦author⟩ | "] }),
    "change the cost of a Note, and so change the `total`",
  ],
  [
    "a formula's own inputs",
    acting("update | Doc | twice | ", [], {
      fields: ["twice | = level * 2 | | "],
      grants: ["Clerk | update | Doc | ⟨level¦title⟩ | "],
    }),
    "`twice`",
  ],
  [
    "a formula that reads through a reference",
    acting("update | Doc | shared | ", [], {
      fields: ["shared | = team.open | | "],
      grants: ["Clerk | update | Team | ⟨open¦members⟩ | "],
    }),
    "`update` on a Team",
  ],
];

const TEMPORARY_EDITS: Case[] = [
  [
    "an edit of the owner",
    acting(OWN, [SIGN], { grants: ["Clerk | update | Doc | owner | ⟨¦state = Open⟩"] }),
    "can make `Where` false, sign a Doc, and make it true again",
  ],
  ["an action that asks for the owner", acting(OWN, [SIGN, "pass | ⟨any¦Open⟩ | | Clerk | | owner? | "]), "`pass`"],
  [
    "a lock that the barred caller can lift",
    acting(
      "update, delete | Note | | doc.flag and not (me is Auditor)",
      ["lock | | | Clerk | | | set flag = true", "unlock | | | ⟨Clerk¦Auditor⟩ | | | set flag = false"],
      { grants: ["Clerk | update, delete | Note | | not doc.flag"] },
    ),
    "`set flag = false`",
  ],
  [
    "a state that the barred caller can leave and enter again",
    acting(
      "update | Doc | title | state = Locked and not (me is Auditor)",
      ["lock | Open | Locked | ⟨Clerk¦Auditor⟩ | | | ", "unlock | Locked | Open | Clerk | | | "],
      { grants: ["Clerk | update | Doc | | state = Open"] },
    ),
    "`unlock` on a Doc can move a Doc to Open",
  ],
  [
    "a record that is withdrawn and sent again, unless someone else must then decide",
    acting(
      "update | Note | | doc.state != Open",
      [
        "send | Open | Sent | Clerk | | | ",
        "recall | Sent | Open | Clerk | | | ",
        "sign | Sent | Closed | Clerk⟨¦ where owner != me⟩ | | | ",
      ],
      { grants: ["Clerk | update | Note | | doc.state = Open and doc.owner = me"] },
    ),
    "`recall`",
  ],
  [
    "a record that can be removed and put back",
    acting("sign | Doc | | exists(notes)", ["sign | Open | | Clerk | not exists(notes) | | "], {
      grants: ["Clerk | create⟨, delete¦⟩ | Note | | "],
    }),
    "`delete` on a Note",
  ],
  [
    "an edit that is of no help",
    acting(
      "sign | Doc | | owner = me and level > 5",
      ["sign | Open | | Clerk where ⟨not (level > 5)¦owner != me⟩ | | | "],
      {
        grants: ["Clerk | update | Doc | level | "],
      },
    ),
    "change the level",
  ],
];

const hiding = (readable: string, more: Parts): Parts => ({
  ...more,
  grants: [`Member | read | Doc | ${readable} | `, "Auditor | read | Doc | | ", ...(more.grants ?? [])],
  promises: ["read | Doc | level | not (me is Auditor)"],
});
const COPY = "copy | integer | | system";
const TELLS = { rows: ["send | | | Clerk | | | call tell"] };
const mail = (to: string, body: string): string =>
  `${calls("tell", "For | Doc", `Email | ${to}`, "Subject | News")}\n\n\`\`\`text\n${body}\n\`\`\``;

const answering = (...rows: string[]): Parts =>
  hiding("title", { more: calls("ask", "For | Doc", "Receives | n: integer", "Verified with | nothing", ...rows) });

const LEAKS: Case[] = [
  [
    "an answer",
    answering("Finds | id = request.n", "Answers | a = ⟨level¦title⟩"),
    "The call `ask` answers with `level`",
  ],
  ["an answer's query", answering("Answers | a = [b = d.⟨level¦title⟩ for d in Doc]"), "answers with `level`"],
  [
    "what an answer was found by",
    answering("Finds | ⟨level¦id⟩ = request.n", "Answers | a = title"),
    "answers with `level`",
  ],
  [
    "an answer about a record that an effect names",
    answering('Then | find or create Doc(title = "a") as d', "Answers | a = d.⟨level¦title⟩"),
    "answers with `level`",
  ],
  [
    "a branch",
    hiding("copy", { fields: [COPY], rows: ["send | | | Auditor | | | let x = level; if ⟨x > 1¦flag⟩: set copy = 1"] }),
    "`copy` of Doc gets its value from `level` of Doc",
  ],
  [
    "a serial",
    hiding("code", { fields: ['code | serial "{⟨level¦title⟩}-{00}" | | '] }),
    "`code` of Doc gets its value",
  ],
  [
    "a timer, for which `can` always holds",
    hiding("copy", {
      fields: [COPY],
      rows: ["age | Open | | after 1 day | | | if ⟨¦not ⟩can(update, this): set copy = level"],
    }),
    "`copy` of Doc gets its value from `level` of Doc",
  ],
  ["a default", hiding("⟨copy¦title⟩", { fields: ["copy | integer | level + 1 | system"] }), "`copy` of Doc"],
  [
    "an effect that copies",
    hiding("copy", { fields: [COPY], rows: ["send | | | Auditor | | | let x = ⟨level¦1⟩; set copy = x"] }),
    "`copy` of Doc gets its value from `level` of Doc",
  ],
  [
    "a timer that copies the old value",
    hiding("⟨copy¦title⟩", { fields: [COPY], rows: ["age | Open | | after 1 day | | | set copy = old.level"] }),
    "`copy`",
  ],
  [
    "a record that an effect makes",
    hiding("title", {
      rows: ["send | | | Clerk | | | create Note(doc = this, cost = level)"],
      grants: ["Member | read | Note | ⟨cost¦author⟩ | "],
    }),
    "`cost` of Note",
  ],
  [
    "a formula over a hidden copy",
    hiding("shown", {
      fields: ["copy | integer | level | hidden", "shown | = ⟨copy¦id⟩ + 1 | | "],
    }),
    "a copy of `level`",
  ],
  [
    "a title",
    hiding("title", {
      fields: ['label | = "{⟨level¦title⟩}" | | '],
      grants: ["Member | read | Doc | label | "],
    }),
    "`label`",
  ],
  ...[
    ["the items of a loop", 'for d in Doc where ⟨d.level > 5¦d.flag⟩: set d.title = "Big"'],
    ["the record of an effect", 'let top = first(d for d in Doc order by d.⟨level¦flag⟩); set top.title = "Top"'],
    ["the key of a `find or create`", 'find or create Doc(⟨level = 5¦flag = true⟩) as d; set d.title = "Five"'],
  ].map(
    ([name = "", then]): Case => [
      name,
      hiding("title", { rows: [`send | | | Clerk | | | ${then}`] }),
      "`level` of Doc",
    ],
  ),
  [
    "a notification",
    hiding("title", { ...TELLS, more: calls("tell", "For | Doc", "Notify | ⟨me¦Auditor⟩", "Subject | At {level}") }),
    "The call `tell` passes on `level`",
  ],
  ["the body of a mail", hiding("title", { ...TELLS, more: mail("owner.email", "{⟨level¦title⟩}") }), "`tell`"],
  [
    "a mail about a hidden record, to a user and not to an address",
    {
      rows: ["send | | | Clerk | | | call tell"],
      fields: ["secret | boolean | | fixed", "contact | email | | "],
      grants: ["Clerk | read | Doc | | not secret or me is Auditor"],
      promises: ["read | Doc | | secret and not (me is Auditor)"],
      more: mail("⟨owner¦contact⟩", "{title}"),
    },
    "`title` of Doc",
  ],
  [
    "a mail to an address, under a promise that names the field",
    { ...hiding("title", { ...TELLS, fields: ["contact | email | | "] }), more: mail("contact", "{⟨level¦title⟩}") },
    "`level` of Doc",
  ],
  ...[
    ["the largest of some hidden records, unlike their sum", "⟨max¦sum⟩(notes.cost)", ""],
    ["a sum that takes in one hidden record", "sum(⟨top¦n⟩.cost for n in notes)", ""],
    ["a sum, under a promise that names the field", "sum(notes.cost)", "⟨cost¦⟩"],
    ["the first of some hidden records, unlike their number", "⟨first(n.cost for n in notes)¦count(notes)⟩", ""],
  ].map(
    ([name = "", formula, fields]): Case => [
      name,
      {
        fields: ["top | Note | | hidden", `some | = ${formula} | | `],
        grants: ["Member | read | Doc | | "],
        promises: [`read | Note | ${fields} | `],
      },
      "`some` of Doc is worked out from `cost` of Note",
    ],
  ),
];

describe.each([
  ["effects", EFFECTS],
  ["`system` fields", SYSTEM_FIELDS],
  ["parts and formulas", PARTS],
  ["changing what `Where` reads", TEMPORARY_EDITS],
  ["values that are passed on", LEAKS],
] as const)("%s", (_, cases) => {
  test.each(cases)("%s", async (_name, parts, told) => {
    const source = choose(parts, "$1");
    const { results, found } = await checked(source);
    expect(results).toEqual(["unknown"]);
    expect(found).toContainEqual(
      expect.objectContaining({ code: "promise-bypassed", message: expect.stringContaining(told) }),
    );

    const marked = new Set(found.map(({ line }) => line - 1));
    const allowed = source.split("\n").map((line, index) => (marked.has(index) ? `${line} ${ALLOW}` : line));
    expect(await checked(allowed.join("\n"))).toEqual({ results: ["proven"], found: [] });
    expect(await checked(choose(parts, "$2"))).toEqual({ results: ["proven"], found: [] });
  });
});

test.each([
  ["if owner = me: refuse FORBIDDEN", "proven"],
  ["let mine = owner = me; if flag: set level = 1; if mine: refuse FORBIDDEN", "proven"],
  ["if flag: set level = 1; else if owner = me: refuse FORBIDDEN", "broken"],
  ["set owner = empty; if owner = me: refuse FORBIDDEN", "broken"],
])("an action with `%s` leaves its promise %s", async (then, result) => {
  const { results } = await checked(office(acting(OWN, [`sign | Open | Signed | Clerk | | | ${then}`])));
  expect(results).toEqual([result]);
});

test("a comment allows its own route and no other", async () => {
  const rows = [SIGN, `send | Open | | Clerk | | | do sign ${ALLOW}`, "rush | Open | | Clerk | | | do sign"];
  const { results, found } = await checked(office(acting(OWN, rows)));
  expect(results).toEqual(["unknown"]);
  expect(found.map(({ message }) => message)).toEqual([expect.stringContaining("`rush` on a Doc")]);
});

test("a claim that approves itself on being submitted breaks the proof", async () => {
  const expenses = examples.find(({ file }) => file === "expenses.md")?.source ?? "";
  const { results } = await checked(expenses.replace("| call tell_manager |", "| call tell_manager; do approve |"));
  expect(results).toEqual(["unknown", "proven", "proven"]);
});

test.each(examples)("the promises of $file are proven", async ({ source }) => {
  const { results, found } = await checked(source);
  expect({ results: new Set(results), found }).toEqual({ results: new Set(["proven"]), found: [] });
});
