// The tickets application, written by hand for speed. It is what Ninefold is measured against.
// Usage: node server.mjs PORT FILE|postgres://…
import { createHash } from "node:crypto";
import fastify from "fastify";

const [port, target] = process.argv.slice(2);
const { openStore } = target.startsWith("postgres://") ? await import("./postgres.mjs") : await import("./sqlite.mjs");
const store = await openStore(target);

const JSON_TYPE = "application/json; charset=utf-8";
const params = { type: "object", properties: { id: { type: "integer", minimum: 1 } } };
const fields = {
  type: "object",
  additionalProperties: false,
  properties: {
    title: { type: "string", minLength: 1, maxLength: 2000 },
    body: { type: "string", maxLength: 1_000_000 },
    amount: { type: "string", pattern: "^\\d{1,13}\\.\\d\\d$" },
    status: { enum: ["Open", "Doing", "Done"] },
  },
};

const server = fastify();
server.decorateRequest("user", 0);
server.addHook("onRequest", async (request, reply) => {
  const token = request.headers.authorization?.slice("Bearer ".length) ?? "";
  request.user = await store.userFor(createHash("sha256").update(token).digest("base64url"));
  if (request.user === undefined) return reply.code(401).send();
});

/** A store gives the JSON, or nothing if there is no such ticket, or the status of a refusal. */
const answer = (reply, status, json = 404) =>
  typeof json === "number" ? reply.code(json).send() : reply.code(status).type(JSON_TYPE).send(json);

/** What the interface adds to a write. It asks for titles too, and gets the first answer again if it repeats a key. */
function termsOf({ headers, method, url, body }) {
  const key = headers["idempotency-key"];
  if (key === undefined) return undefined;
  const fingerprint = createHash("sha256")
    .update(method + url + JSON.stringify(body))
    .digest("base64url");
  return { key, fingerprint, version: Number(headers["if-match"]?.slice(1, -1)) };
}

server.get("/api/records/ticket", async ({ user, query }, reply) => {
  const list = query.count_up_to ? store.table : query.titles ? store.titled : store.list;
  return answer(reply, 200, await list(user));
});
server.get("/api/records/ticket/:id", { schema: { params } }, async (request, reply) =>
  answer(reply, 200, await store.read(request.user, request.params.id)),
);
server.post("/api/records/ticket", { schema: { body: { ...fields, required: ["title"] } } }, async (request, reply) =>
  answer(reply, 201, await store.create(request.user, request.body, termsOf(request))),
);
server.patch("/api/records/ticket/:id", { schema: { params, body: fields } }, async (request, reply) =>
  answer(reply, 200, await store.update(request.user, request.params.id, request.body, termsOf(request))),
);

await server.listen({ host: "127.0.0.1", port: Number(port) });
