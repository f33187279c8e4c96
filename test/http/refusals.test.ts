import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, test } from "vitest";
import { engines } from "../support/databases.ts";
import { type Headers, query } from "../support/http-client.ts";
import { observe } from "../support/server.ts";
import { openWorkshop, type Workshop } from "./workshop.ts";

type Actor = "cleo" | "carl" | "bea" | "ada" | "anyone";
type Scenario = [name: string, as: Actor, line: string, outcome: string, body?: unknown, headers?: Headers];

const JOBS = "/api/records/job";
const CREATE = `POST ${JOBS}`;
const EDIT = `PATCH ${JOBS}/1`;
const BATCH = "POST /api/batch";
const BAD = "400 BAD_REQUEST";
const title = { title: "Changed" };
const create = { method: "POST", path: JOBS, body: title };

/** Cleo owns job 1, which is open and has no steps. */
const scenarios: Scenario[] = [
  ["list, signed out", "anyone", `GET ${JOBS}`, "401 NOT_SIGNED_IN"],
  ["read, signed out", "anyone", `GET ${JOBS}/1`, "401 NOT_SIGNED_IN"],
  ["read of no record, signed out", "anyone", `GET ${JOBS}/9`, "401 NOT_SIGNED_IN"],
  ["history, signed out", "anyone", `GET ${JOBS}/1/history`, "401 NOT_SIGNED_IN"],
  ["why, signed out", "anyone", `GET ${JOBS}/1/why`, "401 NOT_SIGNED_IN"],
  ["totals, signed out", "anyone", "GET /api/totals/job", "401 NOT_SIGNED_IN"],
  ["create, signed out", "anyone", CREATE, "401 NOT_SIGNED_IN", title],
  ["update, signed out", "anyone", EDIT, "401 NOT_SIGNED_IN", title],
  ["delete, signed out", "anyone", `DELETE ${JOBS}/1`, "401 NOT_SIGNED_IN"],
  ["action, signed out", "anyone", `POST ${JOBS}/1/actions/finish`, "401 NOT_SIGNED_IN"],
  ["events, signed out", "anyone", "GET /api/events", "401 NOT_SIGNED_IN"],
  ["views, signed out", "anyone", "GET /api/views", "401 NOT_SIGNED_IN"],
  [
    "a wrong token on a public route",
    "anyone",
    "POST /api/records/enquiry",
    "401 NOT_SIGNED_IN",
    {},
    { authorization: "Bearer x" },
  ],
  ["an empty token", "anyone", "GET /api/app", "401 NOT_SIGNED_IN", undefined, { authorization: "Bearer" }],

  ["list without a grant", "ada", `GET ${JOBS}`, "403 FORBIDDEN"],
  ["create without a grant", "ada", CREATE, "403 FORBIDDEN", title],
  ["read without a grant", "ada", `GET ${JOBS}/1`, "404 NOT_FOUND"],
  ["read of another's", "carl", `GET ${JOBS}/1`, "404 NOT_FOUND"],
  ["history of another's", "carl", `GET ${JOBS}/1/history`, "404 NOT_FOUND"],
  ["why of another's", "carl", `GET ${JOBS}/1/why`, "404 NOT_FOUND"],
  ["update of another's", "carl", EDIT, "404 NOT_FOUND", title],
  ["delete of another's", "carl", `DELETE ${JOBS}/1`, "404 NOT_FOUND"],
  ["action on another's", "carl", `POST ${JOBS}/1/actions/finish`, "404 NOT_FOUND"],
  ["a field that is not granted", "cleo", EDIT, "403 FORBIDDEN", { ...title, cost: 1 }],
  ["a system field", "bea", EDIT, "403 FORBIDDEN", { owner: 3 }],
  ["the state", "bea", EDIT, "403 FORBIDDEN", { state: "Done" }],
  ["one's own roles", "cleo", "PATCH /api/records/user/1", "403 FORBIDDEN", { roles: ["Admin"] }],
  ["why as someone else", "bea", `GET ${JOBS}/1/why?as=1`, "403 FORBIDDEN"],
  ["why as nobody", "ada", `GET ${JOBS}/1/why?as=99`, "404 NOT_FOUND"],
  ["the specification", "bea", "GET /api/specification", "403 FORBIDDEN"],
  ["the promises", "bea", "GET /api/specification/promises", "403 FORBIDDEN"],
  ["the calls", "bea", "GET /api/calls", "403 FORBIDDEN"],
  ["the demo's picker outside a demo", "anyone", "POST /api/auth/demo", "404 NOT_FOUND", { person: "cleo" }],

  ["a failed condition", "cleo", `POST ${JOBS}/1/actions/finish`, "409 NO_STEPS"],
  ["the wrong state", "bea", `POST ${JOBS}/1/actions/reopen`, "409 WRONG_STATE", { notes: "x" }],
  ["a broken rule", "bea", EDIT, "422 NEGATIVE_COST", { cost: -1 }],
  ["a missing value", "cleo", CREATE, "422 REQUIRED"],
  ["a number that needs rounding", "bea", EDIT, "422 INVALID_VALUE", '{"cost": 1.00000000000000000001}'],
  ["a huge exponent", "bea", EDIT, "422 INVALID_VALUE", '{"cost": 1e999999999}'],
  ["a NUL in a value", "cleo", EDIT, "422 INVALID_VALUE", { title: "a\0b" }],
  ["an unknown field", "cleo", EDIT, "422 UNKNOWN_FIELD", { titel: "x" }],
  ["__proto__", "cleo", CREATE, "422 UNKNOWN_FIELD", '{"title": "x", "__proto__": {"cost": 1}}'],
  ["__proto__ beside a decimal", "cleo", CREATE, "422 UNKNOWN_FIELD", '{"title": "x", "__proto__": {"cost": 1.5}}'],

  ["an unknown entity", "cleo", "GET /api/records/constructor", "404 NOT_FOUND"],
  ["an unknown action", "cleo", `POST ${JOBS}/1/actions/constructor`, "404 NOT_FOUND"],
  ["an unknown route", "cleo", "GET /api/nothing", "404 NOT_FOUND"],
  ["a write outside the API", "cleo", "POST /jobs", "404 NOT_FOUND", title],
  ["an unknown method", "cleo", `PUT ${JOBS}/1`, "405 BAD_REQUEST", title],
  ["a path that is not UTF-8", "cleo", "GET /api/records/%ff", BAD],
  ["a very long segment", "cleo", `GET /api/records/${"a".repeat(5000)}`, "404 NOT_FOUND"],
  ["a very long URL", "cleo", `GET ${JOBS}?q=${"a".repeat(200_000)}`, "413 TOO_LARGE"],
  ...["0", "-1", "1.0", "01", "1e0", "abc", "%00", "9".repeat(20)].map(
    (id): Scenario => [`the id ${id}`, "cleo", `GET ${JOBS}/${id}`, "404 NOT_FOUND"],
  ),

  ...["dryrun=true", "dry_run", "dry_run=", "dry_run=yes", "dry_run=true&dry_run=false", "__proto__=1"].map(
    (parameters): Scenario => [`?${parameters}`, "cleo", `${EDIT}?${parameters}`, BAD, title],
  ),
  ...[
    "limit=0",
    "limit=-1",
    "limit=ten",
    "count=1",
    "sort=title,,id",
    "sort=nothing",
    "after=nonsense",
    "q=%00",
    "q=%ff",
    "q=100%",
    "panel=1",
    "panel=99",
    query({ where: "title = " }),
    query({ where: "title > 3" }),
  ].map((parameters): Scenario => [`?${parameters}`, "cleo", `GET ${JOBS}?${parameters}`, BAD]),

  ["broken JSON", "cleo", EDIT, BAD, '{"title": '],
  ["an array", "cleo", EDIT, BAD, [title]],
  ["null", "cleo", EDIT, BAD, "null"],
  ["a repeated key", "cleo", EDIT, BAD, '{"title": "a", "title": "b"}'],
  ["deep nesting", "cleo", EDIT, BAD, `{"title": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`],
  ["bytes that are not UTF-8", "cleo", EDIT, BAD, Buffer.from('{"title": "\xff"}', "latin1")],
  ["half a surrogate pair", "cleo", EDIT, BAD, '{"title": "\\ud800"}'],
  ["a form", "cleo", EDIT, BAD, "title=x", { "content-type": "application/x-www-form-urlencoded" }],
  ["a multipart form", "cleo", CREATE, BAD, "--x--", { "content-type": "multipart/form-data; boundary=x" }],
  ["a broken content type", "cleo", EDIT, BAD, title, { "content-type": "json" }],
  ["a body over 8 MB", "cleo", EDIT, "413 TOO_LARGE", { title: "x".repeat(8 * 1024 * 1024) }],
  ["a delete with a body", "cleo", `DELETE ${JOBS}/1`, BAD, { version: 7 }],

  ["an old version", "cleo", EDIT, "412 STALE", title, { "if-match": '"7"' }],
  ["an old version on delete", "cleo", `DELETE ${JOBS}/1`, "412 STALE", undefined, { "if-match": "7" }],
  ["an old version on an action", "cleo", `POST ${JOBS}/1/actions/finish`, "412 STALE", {}, { "if-match": 'W/"7"' }],
  ["a foreign tag", "cleo", EDIT, "412 STALE", title, { "if-match": '"abc"' }],
  ["a broken tag", "cleo", EDIT, BAD, title, { "if-match": '"1' }],
  ["a version on create", "cleo", CREATE, BAD, title, { "if-match": '"1"' }],
  ["a very long key", "cleo", CREATE, BAD, title, { "idempotency-key": "k".repeat(256) }],

  ["a batch without requests", "cleo", BATCH, BAD, {}],
  ["a batch of 501", "cleo", BATCH, "413 TOO_LARGE", { requests: Array(501).fill(create) }],
  ["a read in a batch", "cleo", BATCH, BAD, { requests: [create, { method: "GET", path: `${JOBS}/1` }] }],
  ["a batch in a batch", "cleo", BATCH, BAD, { requests: [create, { method: "POST", path: "/api/batch" }] }],
  ["dry_run inside a batch", "cleo", BATCH, BAD, { requests: [{ ...create, path: `${JOBS}?dry_run=true` }] }],
  ["a number in a batch", "cleo", BATCH, BAD, { requests: [create, 3] }],
  ["a version on a whole batch", "cleo", BATCH, BAD, { requests: [create] }, { "if-match": '"1"' }],
  [
    "an old version in a batch",
    "cleo",
    BATCH,
    "412 STALE",
    { requests: [create, { method: "DELETE", path: `${JOBS}/1`, version: 7 }] },
  ],

  ["a sign-in without a password", "anyone", "POST /api/auth/sign-in", BAD, { email: "cleo@example.com" }],
  ["a sign-in with an object", "anyone", "POST /api/auth/sign-in", BAD, { email: { a: 1 }, password: "x" }],
  ["a sign-in with a NUL", "anyone", "POST /api/auth/sign-in", BAD, { email: "a\0", password: "x" }],
  ["a draft with an unknown member", "cleo", "POST /api/forms/job", BAD, { value: {} }],
];

describe.each(engines)("%s", (engine) => {
  let workshop: Workshop;

  beforeAll(async () => {
    workshop = await openWorkshop(engine);
    await workshop.cleo.ok(CREATE, { title: "Fence" });
  });

  test.each(scenarios.map((scenario) => [scenario[0], scenario] as const))(
    "refuses %s, and stores nothing",
    async (_name, [, as, line, outcome, body, headers]) => {
      const seen = await observe(workshop.app, () => workshop[as].outcome(line, body, headers));
      expect(seen).toEqual({ result: outcome, changed: [], calls: 0 });
    },
  );

  test("a problem names every error and its field", async () => {
    const { body } = await workshop.bea.send(EDIT, { cost: -1 });
    expect(body).toEqual({
      status: 422,
      code: "NEGATIVE_COST",
      title: "Unprocessable Entity",
      detail: "A cost cannot be negative.",
      errors: [{ code: "NEGATIVE_COST", field: "cost", message: "A cost cannot be negative." }],
    });
  });

  test("a record that is hidden and one that does not exist get the same answer", async () => {
    const [hidden, missing] = [await workshop.carl.send(`GET ${JOBS}/1`), await workshop.carl.send(`GET ${JOBS}/2`)];
    expect(hidden.body).toEqual(missing.body);
  });

  test("a 405 says what is allowed, and a 401 how to sign in", async () => {
    expect((await workshop.cleo.send(`PUT ${JOBS}/1`)).headers.allow).toBe("GET, PATCH, DELETE");
    expect((await workshop.anyone.send(`GET ${JOBS}`)).headers["www-authenticate"]).toBe("Bearer");
  });

  test("a filter of 4,000 four-byte characters fits in a URL, and a longer one is refused by name", async () => {
    const filter = (length: number): string => query({ where: `title = "${"😀".repeat(length - 10)}"` });
    expect(await workshop.cleo.ok(`GET ${JOBS}?${filter(4000)}`)).toEqual({ items: [], next: null });
    expect((await workshop.cleo.send(`GET ${JOBS}?${filter(4001)}`)).body.detail).toMatch(/4,?000/);
  });

  test("bytes that are not HTTP get a problem too", async () => {
    const socket = connect(Number(new URL(workshop.server.url).port), "127.0.0.1");
    socket.write("hello\r\n\r\n");
    expect(await text(socket)).toMatch(/^HTTP\/1.1 400 .*problem\+json.*"code":"BAD_REQUEST"/s);
  });
});
