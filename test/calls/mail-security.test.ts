import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { pipeline } from "node:stream";
import type { SMTPServerOptions } from "smtp-server";
import { beforeAll, expect, test } from "vitest";
import { mailTransport } from "../../src/host/transports.ts";
import { formatMessage } from "../../src/messages/format.ts";
import type { Message } from "../../src/messages/message.ts";
import { selfSigned } from "../support/certificates.ts";
import { cleanUpLater, freshDirectory } from "../support/databases.ts";
import { smtpReceiver } from "../support/receivers.ts";

const HOST = "mail.invalid";
const PASSWORD = "p@ss:w/rd%";
const LOGIN = `shop:${encodeURIComponent(PASSWORD)}@`;
const MAIL = { id: "1", to: ["ann@example.com"], subject: "Hello", text: "Hello", html: "<p>Hello</p>" };
const NO_TLS = { disabledCommands: ["STARTTLS"] };

let own: { key: string; cert: string };
beforeAll(async () => {
  own = selfSigned(await freshDirectory(), "mail", HOST);
});

/** A proxy that leads every name to this port on loopback. Through it, a server here is one elsewhere to the transport. */
async function tunnelTo(port: number): Promise<string> {
  const proxy = createServer().on("connect", (_request, client) => {
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(client, connect(port, "127.0.0.1"), client, () => undefined);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  cleanUpLater(async () => void proxy.close());
  return `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
}

/** It offers STARTTLS and wants a password, which it would take in clear too. */
async function mailServer(options: SMTPServerOptions = {}) {
  const logins: string[] = [];
  const { url, mails } = await smtpReceiver(undefined, {
    ...own,
    disabledCommands: [],
    authOptional: false,
    allowInsecureAuth: true,
    onAuth({ username, password }, { secure }, done) {
      logins.push(secure ? "over TLS" : "in clear");
      done(password === PASSWORD ? null : new Error("Wrong password"), { user: username });
    },
    ...options,
  });
  const port = Number(new URL(url).port);
  const proxy = await tunnelTo(port);

  async function send(start: string, settings: Record<string, string> = { "tls.ca": own.cert }) {
    const query = new URLSearchParams({ ...settings, ...(!start.endsWith("127.0.0.1") && { proxy }) });
    const transport = await mailTransport({ SMTP_URL: `${start}:${port}?${query}`, MAIL_FROM: "shop@example.com" });
    return transport?.(MAIL, new AbortController().signal);
  }
  return { send, logins, mails };
}

const triedAgain = (reason: string) => ({
  result: "interrupted",
  reason: expect.toSatisfy((given: Message) => formatMessage(given).includes(reason)),
});

test.each([
  ["smtp", {}],
  ["smtps", { secure: true }],
])("%s:// sends the password and the mail over TLS", async (scheme, options) => {
  const { send, logins, mails } = await mailServer(options);
  expect(await send(`${scheme}://${LOGIN}${HOST}`)).toMatchObject({ result: "answered" });
  expect([logins, mails.length]).toEqual([["over TLS"], 1]);
});

test.each([
  ["smtp", {}],
  ["smtps", { secure: true }],
])("%s:// names a certificate that is not trusted, or is for another host", async (scheme, options) => {
  const { send, logins } = await mailServer(options);
  expect(await send(`${scheme}://${LOGIN}${HOST}`, {})).toMatchObject(
    triedAgain("certificate was not accepted (DEPTH_ZERO_SELF_SIGNED_CERT)"),
  );
  expect(await send(`${scheme}://${LOGIN}other.invalid`)).toMatchObject(
    triedAgain("certificate was not accepted (ERR_TLS_CERT_ALTNAME_INVALID)"),
  );
  expect(logins).toEqual([]);
});

test("a server elsewhere that has no TLS gets neither password nor mail", async () => {
  const { send, logins, mails } = await mailServer({ ...NO_TLS, authOptional: true });
  const lax: Record<string, string>[] = [{}, { ignoreTLS: "true" }, { opportunisticTLS: "true" }, { requireTLS: "0" }];
  for (const settings of lax) {
    expect(await send(`smtp://${LOGIN}${HOST}`, settings)).toMatchObject(triedAgain("does not offer TLS"));
  }
  expect(await send(`smtp://${HOST}`)).toMatchObject(triedAgain("does not offer TLS"));
  expect(await send(`smtps://${LOGIN}${HOST}`)).toMatchObject(triedAgain("TLS could not be agreed"));
  await expect(send(`smtp://${LOGIN}${HOST}`, { requireTLS: "false" })).rejects.toThrow("cannot have both");
  expect([logins, mails]).toEqual([[], []]);

  expect(await send(`smtp://${HOST}`, { requireTLS: "false" })).toMatchObject({ result: "answered" });
});

test("a server that knows only HELO gets no password either", async () => {
  const { send, logins } = await mailServer({ disabledCommands: ["EHLO"] });
  expect(await send(`smtp://${LOGIN}${HOST}`)).toMatchObject(triedAgain("answered 500"));
  expect(logins).toEqual([]);
});

test("a server on loopback needs no TLS", async () => {
  const { send, logins } = await mailServer(NO_TLS);
  expect(await send(`smtp://${LOGIN}127.0.0.1`)).toMatchObject({ result: "answered" });
  expect(logins).toEqual(["in clear"]);
});

test("a mail waits for the operator to mend a wrong or missing password", async () => {
  const { send, mails } = await mailServer();
  expect(await send(`smtp://shop:wrong@${HOST}`)).toMatchObject(triedAgain("535. Check the user and password"));
  expect(await send(`smtp://${HOST}`)).toMatchObject(triedAgain("530. Check the user and password"));
  expect(mails).toEqual([]);

  const late = await mailServer({
    authOptional: true,
    onRcptTo: (_address, _session, done) => done(Object.assign(new Error("Log in"), { responseCode: 530 })),
  });
  expect(await late.send(`smtp://${HOST}`)).toMatchObject({ ...triedAgain("530"), turnedAway: [triedAgain("530")] });
});
