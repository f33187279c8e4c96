import { describe, expect, test } from "vitest";
import { modelOf, SHOP, sketch, table, under, written } from "./specification.ts";

const CONSTANTS = table("Name | Value", "API | env", 'SITE | "https://a.example"', "KEY | secret", "TRIES | 3");

function call(settings: string[], ...after: string[]) {
  const model = modelOf(
    under("## Calls", under("### send", "Tells them.\n", table("Setting | Value", ...settings), ...after)),
    SHOP,
    under("## Constants", CONSTANTS),
  );
  return { model, call: model.calls.get("send") };
}

function http(...settings: string[]) {
  const request = settings.some((setting) => setting.startsWith("Request")) ? [] : ["Request | POST {API}"];
  const { model, call: found } = call(["For | Order", ...request, ...settings]);
  if (found?.kind !== "http") throw new Error("Not an HTTP call");
  return { model, call: found };
}

describe("HTTP", () => {
  test.each([
    ["PUT {API}/orders/{id}?key={KEY}", "PUT <API>/orders/<id>?key=<KEY>"],
    ["get {SITE}/{title}", "GET <SITE>/<title>"],
    ["`DELETE https://{API}:8443/{owner}`", "DELETE https://<API>:8443/<owner>"],
    ["POST <https://a.example/a_b>", "POST https://a.example/a_b"],
    ["POST {KEY}", "POST <KEY>"],
  ])("Request: %s", (request, expected) => {
    const { model, call } = http(`Request | ${request}`);
    expect(`${call.method} ${sketch(model, call.url)}`).toBe(expected);
  });

  test("a record in a URL stays a record", () => {
    expect(http("Request | GET {API}/{owner}").call.url.at(-1)).toMatchObject({ expr: { type: { kind: "record" } } });
  });

  test("a `;` starts a header only before a name and a colon", () => {
    const { model, call } = http('Headers | Accept: text/plain; q=0.5; X-Key: Bearer {KEY}<br>X-Note: "a; b: c";');
    expect(call.headers.map(({ name, value }) => [name, sketch(model, value)])).toEqual([
      ["Accept", "text/plain; q=0.5"],
      ["X-Key", "Bearer <KEY>"],
      ["X-Note", '"a; b: c"'],
    ]);
  });

  test("Sends holds values, objects, lists, and text that is filled in late", () => {
    const list = "items = [sku = l.sku; cost.net = l.price for l in lines where l.price > 0]";
    const { call } = http(
      `Sends | amount = total; payee.email = owner.email; ${list}; "api-key" = KEY; for = "See {link}"`,
    );
    expect(call.sends).toMatchObject([
      { path: ["amount"], kind: "value" },
      { path: ["payee", "email"], kind: "value" },
      { path: ["items"], kind: "list", variable: "l", entries: [{ path: ["sku"] }, { path: ["cost", "net"] }] },
      { path: ["api-key"], kind: "text", text: [{ expr: { secret: true } }] },
      { path: ["for"], kind: "text", text: [{ text: "See " }, { kind: "link" }] },
    ]);
  });

  test("the outcome's effects read the reply", () => {
    const { call } = http(
      "Signed with | KEY",
      "Reply | id: text; amount.value: money",
      "On success | set paid = reply.amount.value",
      "on failure | set title = reply.id",
    );
    expect(call).toMatchObject({
      description: "Tells them.",
      signedWith: "KEY",
      reply: [{ name: "id" }, { name: "amount.value", type: { style: "money" } }],
      onSuccess: [{ field: "paid" }],
      onFailure: [{ value: { name: "reply.id" } }],
    });
  });

  test.each([
    ["Attempts | TRIES + 1", { attempts: 4 }],
    ["Timeout | 30 seconds", { timeoutMs: 30_000 }],
    ["Timeout | 2 minutes", { timeoutMs: 120_000 }],
  ])("%s", (setting, expected) => expect(http(setting).call).toMatchObject(expected));
});

test("an email has recipients, attachments and a body that may repeat", () => {
  const body = "```\nDear {owner},\n{for l in lines}\n- `{l.sku}` \\{x}\n{end}\n{link}\n```";
  const settings = ['Email | owner, Admin; ops@a.example, "b@a.example"', "Subject | Order {this}", "Attach | scan"];
  const { model, call: mail } = call(["For | Order", ...settings], body);
  if (mail?.kind !== "email") throw new Error("Not an email");
  expect(mail.to).toMatchObject([
    { expr: { name: "owner" } },
    { role: "Admin" },
    { expr: { value: "ops@a.example" } },
    { expr: { value: "b@a.example" } },
  ]);
  expect(mail.subject[1]).toMatchObject({ expr: { kind: "field", name: "title" } });
  expect(sketch(model, mail.body)).toBe("Dear <owner>,\n<each l>- `<l.sku>` {x}\n</each><link>");
  expect(mail.attach.map((expr) => written(model, expr))).toEqual(["scan"]);
  expect(mail.description).toBe("Tells them.");
});

test("own code is a module and its export", () => {
  const found = call(["Run | ./lib/pricing.js#quote", "Sends | a = 1", "Reply | price: money"]).call;
  expect(found).toMatchObject({ kind: "code", module: "./lib/pricing.js", exported: "quote", entity: undefined });
});

describe("inbound", () => {
  test.each([
    ["KEY", { kind: "standardWebhooks", secret: "KEY" }],
    ["KEY as HMAC in X-Hub-Signature-256", { kind: "hmac", secret: "KEY", header: "X-Hub-Signature-256" }],
    ["nothing", { kind: "nothing" }],
  ])("verified with %s", (way, verification) => {
    const settings = [
      "Receives | data.id: integer; sum: money",
      "Finds | id = request.data.id",
      "Then | set paid = request.sum",
    ];
    const found = call(["For | Order", `Verified with | ${way}`, ...settings]).call;
    expect(found).toMatchObject({
      verification,
      entity: "Order",
      finds: { kind: "compare" },
      effects: [{ field: "paid" }],
    });
  });

  test("without Finds, the effects have no record", () => {
    const found = call([
      "Receives | name: text",
      "Verified with | nothing",
      "Then | create Order(title = request.name)",
    ]).call;
    expect(found).toMatchObject({ finds: undefined, effects: [{ kind: "create" }] });
  });
});
