import { mkdtempSync, rmSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { httpTransportThrough } from "../../src/adapters/transports/http.ts";
import { proxiesFrom } from "../../src/adapters/transports/proxies.ts";
import { isLoopback } from "../../src/http/request/origin.ts";
import { msg } from "../../src/messages/message.ts";
import { selfSigned } from "../support/certificates.ts";
import { Child, specificationFile } from "../support/command-line.ts";
import { cleanUpLater, freshStorageArguments } from "../support/databases.ts";
import { Client } from "../support/http-client.ts";
import { listening, proxyTo } from "../support/proxy.ts";
import { httpReceiver } from "../support/receivers.ts";
import { PATIENCE } from "./shop.ts";

const PROXY = "http://proxy.example:3128/";

test.each([
  [{}, "https://a.example", undefined],
  [{ HTTPS_PROXY: PROXY }, "https://a.example", PROXY],
  [{ HTTPS_PROXY: PROXY }, "http://a.example", undefined],
  [{ HTTP_PROXY: "http://other.example", http_proxy: "proxy.example:3128" }, "http://a.example", PROXY],
  [{ HTTP_PROXY: PROXY }, "http://localhost:8080", undefined],
  [{ HTTP_PROXY: PROXY }, "http://[::1]", undefined],
  [
    { HTTPS_PROXY: "socks5://proxy.example" },
    "https://a.example",
    { unusable: expect.stringMatching(/^HTTPS_PROXY must/) },
  ],
])("with %j, the proxy for %s is %j", (environment, url, expected) => {
  const proxy = proxiesFrom(environment, isLoopback)(new URL(url));
  expect(proxy instanceof URL ? proxy.href : proxy).toEqual(expected);
});

test.each([
  ["*", "a.example", undefined],
  ["x.test, A.example", "api.a.example", "ba.example"],
  [".a.example", "a.example", "a.example.org"],
  ["*.a.example:8443", "api.a.example:8443", "api.a.example"],
  ["a.example:443", "a.example", "a.example:444"],
  ["192.0.2.0/25,192.0.2.0/99", "192.0.2.7", "192.0.2.200"],
  ["2.7 192.0.2.8", "192.0.2.8", "192.0.2.7"],
  ["2001:db8::/48,[2001:db8:1::2]:1", "[2001:db8::5]", "[2001:db8:1::2]"],
])("NO_PROXY=%s covers %s and not %s", (NO_PROXY, direct, proxied) => {
  const proxies = proxiesFrom({ HTTPS_PROXY: PROXY, NO_PROXY }, isLoopback);
  expect(proxies(new URL(`https://${direct}`))).toBeUndefined();
  if (proxied) expect(proxies(new URL(`https://${proxied}`))).toEqual(new URL(PROXY));
});

async function secureReceiver() {
  const directory = mkdtempSync(join(tmpdir(), "ninefold-proxy-"));
  cleanUpLater(async () => rmSync(directory, { recursive: true }));
  const requests: IncomingMessage[] = [];
  const server = createSecureServer(selfSigned(directory, "receiver"), (incoming, response) => {
    requests.push(incoming);
    response.end("{}");
  });
  return { port: await listening(server), requests, certificate: join(directory, "receiver.crt") };
}

const post = (environment: Record<string, string>, url: string) =>
  httpTransportThrough(proxiesFrom(environment, isLoopback))(
    { method: "POST", url, headers: {}, body: "{}" },
    new AbortController().signal,
  );

test("plain HTTP goes to the proxy with its whole URL, unless NO_PROXY covers it", async () => {
  const receiver = await httpReceiver((response) => response.end("{}"));
  const { host, port } = new URL(receiver.url);
  const proxy = await proxyTo(Number(port));
  const url = `${receiver.url}/a/%2E%2E/b`;
  expect(await post({ HTTP_PROXY: proxy.url }, url)).toEqual({ result: "answered", reply: "{}" });
  expect(await post({ HTTP_PROXY: proxy.url, NO_PROXY: "127.0.0.0/8" }, url)).toMatchObject({ result: "answered" });
  expect(proxy.seen).toEqual([`POST ${url}`]);
  expect(receiver.requests).toMatchObject(Array(2).fill({ url: "/a/%2E%2E/b", headers: { host }, body: "{}" }));
  expect(await post({ HTTP_PROXY: proxy.withoutPassword }, url)).toMatchObject({
    result: "interrupted",
    unconfirmed: false,
  });
});

test("a tunnel that is refused, or that ends at an unknown certificate, has carried nothing out", async () => {
  const { port, requests } = await secureReceiver();
  const proxy = await proxyTo(port);
  expect(await post({ HTTPS_PROXY: proxy.withoutPassword }, `https://localhost:${port}`)).toEqual({
    result: "interrupted",
    reason: msg("transport.proxyAnswer", { status: "407 Proxy Authentication Required" }),
  });
  expect(await post({ HTTPS_PROXY: proxy.url }, `https://localhost:${port}`)).toEqual({
    result: "interrupted",
    reason: { id: "transport.connection", params: { code: expect.stringContaining("SELF_SIGNED") } },
    unconfirmed: false,
  });
  expect(requests).toEqual([]);
});

test("a server with HTTPS_PROXY tunnels its calls, and checks the target's name", { timeout: 90_000 }, async () => {
  const { port, requests, certificate } = await secureReceiver();
  const proxy = await proxyTo(port);
  const call = (name: string, host: string) =>
    `### ${name}\n\n| Setting | Value |\n|---|---|\n| Request | POST https://${host}:${port}/${name} |\n| Attempts | 1 |\n`;
  const source = `## Entities\n\n### Note\n\n| Field | Type |\n|---|---|\n| title | text |\n\n## Calls\n\n${call("right", "localhost")}\n${call("wrong", "127.0.0.1")}
### start\n\n| Setting | Value |\n|---|---|\n| Verified with | nothing |\n| Then | call right; call wrong |\n`;
  const env = { https_proxy: proxy.url, no_proxy: "none.example", NODE_EXTRA_CA_CERTS: certificate };
  const child = new Child(
    ["run", await specificationFile(source), ...(await freshStorageArguments("sqlite")), "--port", "0"],
    { env },
  );
  await new Client(await child.url()).ok("POST /api/hooks/start");
  const log = () => child.stdout + child.stderr;
  await expect.poll(log, PATIENCE).toContain("ERR_TLS_CERT_ALTNAME_INVALID");
  await expect.poll(log, PATIENCE).toContain("A call was made");
  expect(proxy.seen.toSorted()).toEqual([`CONNECT 127.0.0.1:${port}`, `CONNECT localhost:${port}`]);
  expect(requests.map(({ url, headers }) => [url, headers.host, headers["proxy-authorization"]])).toEqual([
    ["/right", `localhost:${port}`, undefined],
  ]);
  expect(log()).not.toContain("p%40ss");
});
