import { describe, expect, test } from "vitest";
import { createAccount } from "../../src/features/accounts/registration/create-account.ts";
import { attachmentsOf } from "../../src/features/delivery/attachments.ts";
import { findCalls } from "../../src/features/delivery/stored-calls.ts";
import { formatMessage } from "../../src/messages/format.ts";
import { type Message, msg } from "../../src/messages/message.ts";
import { messageFrom, storedMessage } from "../../src/messages/stored.ts";
import type { AppView } from "../../src/protocol/app.ts";
import type { LoggedCall } from "../../src/protocol/logged-call.ts";
import { textOf } from "../documents/pdf.ts";
import { engines } from "../support/databases.ts";
import type { Client } from "../support/http-client.ts";
import { openSchool, PASSWORD, SCHOOL, spaced } from "./school.ts";

const PATIENCE = { timeout: 30_000, interval: 10 };
const BOOKINGS = "/api/records/booking";

const german = (message: Message): string => formatMessage(message, "de");
const languageOf = async (client: Client): Promise<string> => (await client.ok("GET /api/app")).language;
const refusal = async (client: Client, line: string, body?: unknown): Promise<string> =>
  spaced((await client.send(line, body)).body.errors[0].message);

test("Accept-Language finds the nearest of the languages", async () => {
  const { anyone } = await openSchool(
    "sqlite",
    SCHOOL.replace('"de")', '"de", "pt-BR", "pt-PT", "zh-Hans", "zh-Hant")'),
  );
  const wanted = {
    "de-AT,en;q=0.5": "de",
    "fr, DE;q=0.8, en;q=0.9": "en",
    "fr-CH, fr;q=0.9, de;q=0.7, *;q=0.5": "de",
    "de;q=0": "en",
    pt: "pt-BR",
    "pt-PT": "pt-PT",
    "zh-TW": "zh-Hant",
    "zh-CN": "zh-Hans",
    "*": "en",
    ",;;q=, x-klingon, de-1996": "de",
    ["x,".repeat(4000)]: "en",
  };
  for (const [header, tag] of Object.entries(wanted)) {
    const { body, headers } = await anyone.send("GET /api/app", undefined, { "accept-language": header });
    expect([header, body.language, headers["content-language"]]).toEqual([header, tag, tag]);
    expect(headers.vary).toContain("Accept-Language");
  }
});

test("a stored cause is read in any language, and plain text from format 1 whole", () => {
  const cause = msg("document.unmade", { cause: msg("document.pages", { most: 2000 }) });
  expect(german(messageFrom(storedMessage(cause)))).toMatch(/Dokument.* 2\.000 Seiten/);
  const texts = ["The answer was 500.", "Its {words}. ".repeat(100), "7", "null", '{"id":"gone","params":{}}'];
  for (const text of [...texts, '{"id":"document.pages","params":{}}']) expect(german(messageFrom(text))).toBe(text);
});

test("a boolean in a mail is a word of its reader's, unless it is asked for plain", async () => {
  const source = SCHOOL.replace("{title} is {state}", "{fee > 0} {fee < 0} {plain(fee > 0)}");
  const { signIn, mails } = await openSchool("sqlite", source);
  const [anna] = [await signIn("anna", "de"), await signIn("ben", "en")];
  await anna.ok(`POST ${BOOKINGS}`, { title: "Yoga", fee: "1" });
  await anna.ok(`POST ${BOOKINGS}/1/actions/confirm`);
  expect((await mails(2)).map(({ subject }) => subject).sort()).toEqual(["Ja Nein true", "Yes No true"]);
});

test("without LANGUAGES everyone gets LOCALE, whatever they ask for", async () => {
  const { signIn } = await openSchool("sqlite", SCHOOL.replace(/^\| LANGUAGES.*\n/m, ""));
  const anna = await signIn("anna", "de");
  const { body, headers } = await anna.send("GET /api/app");
  expect(body).toMatchObject({ name: "Evening school", language: "en-GB", locale: "en-GB", languages: ["en-GB"] });
  expect([headers.vary, headers["content-language"]]).toEqual([undefined, undefined]);
  expect(await anna.outcome("PUT /api/auth/language", { language: "de" })).toBe("422 INVALID_VALUE");
});

describe.each(engines)("two languages on %s", (engine) => {
  test("a choice wins over the header: the account's, and else the browser's", async () => {
    const { anyone, signIn } = await openSchool(engine);
    const { headers } = await anyone.send("PUT /api/auth/language", { language: "de" });
    const cookie = String(headers["set-cookie"]).replace(/;.*/, "");
    expect(await languageOf(anyone.with({ cookie, "accept-language": "en" }))).toBe("de");
    expect(await refusal(anyone.with({ cookie }), "GET /api/nowhere")).toBe("Hier ist nichts.");

    const ben = await signIn("ben", "en");
    expect(await languageOf(ben.with({ cookie }))).toBe("de");
    expect((await ben.send("PUT /api/auth/language", { language: "en" })).headers["set-cookie"]).toBeUndefined();
    expect(await languageOf((await signIn("ben", "de")).with({ cookie }))).toBe("en");
    expect(await ben.outcome("PUT /api/auth/language", { language: "fr" })).toBe("422 INVALID_VALUE");
    await ben.ok("PUT /api/auth/language", { language: null });
    expect(await languageOf(ben.with({ "accept-language": "de" }))).toBe("de");
  });

  test("labels, errors and texts follow the caller, and values do not", async () => {
    const { signIn } = await openSchool(engine);
    const [anna, ben] = [await signIn("anna", "de"), await signIn("ben", "en")];
    const view: AppView = await anna.ok("GET /api/app");
    const booking = view.entities.find(({ name }) => name === "Booking");
    expect(view).toMatchObject({ name: "Abendschule", purpose: "People book courses.", locale: "de" });
    expect(view.pages[0]).toMatchObject({ title: "Buchungen", menu: "Unterricht" });
    expect(booking).toMatchObject({ label: "Buchung", plural: "Buchungen", documents: [{ label: "Quittung" }] });
    expect(booking?.states[0]?.label).toBe("Offen");
    expect(booking?.actions[1]?.steps).toMatchObject([
      { label: "Öffnen", confirm: "Wieder öffnen?", asks: [{ label: "Bemerkung" }] },
    ]);
    expect(booking?.fields.slice(1, 3)).toMatchObject([
      { label: "Titel", notes: "Wie im Programmheft." },
      { options: [{ value: "Beginner", label: "Anfänger" }, { label: "Fortgeschrittene" }] },
    ]);
    expect(await ben.ok("GET /api/app")).toMatchObject({ name: "Evening school", locale: "en-GB" });

    const dear = { title: "Yoga", fee: "2500" };
    expect(await refusal(anna, `POST ${BOOKINGS}`, dear)).toBe("Höchstens 2000,00, nicht 2.500,00 €.");
    expect(await refusal(ben, `POST ${BOOKINGS}`, dear)).toBe("€2,500.00 is more than 2000.00.");
    const required = german(msg("write.required", { field: { label: "Titel" } }));
    expect(await refusal(anna, `POST ${BOOKINGS}`, {})).toBe(required);
    expect((await anna.ok("POST /api/forms/booking", { values: {} })).errors[0].message).toBe(required);

    await anna.ok(`POST ${BOOKINGS}`, { title: "Yoga" });
    const why = JSON.stringify(await anna.ok(`GET ${BOOKINGS}/1/why`));
    expect(why).toContain("Yoga braucht erst eine Gebühr.");
    expect(await refusal(anna, `POST ${BOOKINGS}/1/actions/open`, { remark: "x" })).toMatch(/^(?=.*Öffnen)(?=.*Offen)/);
    expect(await anna.ok(`PATCH ${BOOKINGS}/1`, { fee: "1200.5" })).toMatchObject({
      level: "Beginner",
      summary: "€1,200.50 Beginner",
    });
    const { parts } = await anna.ok("GET /api/text?panel=2&of=1");
    expect(spaced(parts.join(""))).toBe("Zum Kurs für Anfänger bringen Sie **1.200,50 €** mit.");
    await anna.ok(`POST ${BOOKINGS}/1/actions/confirm`);
    await anna.ok(`POST ${BOOKINGS}/1/actions/open`, { remark: "Oops" });
    expect(JSON.stringify(await anna.ok(`GET ${BOOKINGS}/1/history`))).toContain('"label":"Bemerkung"');
  });

  test("an export has its caller's labels, and anyone can import it", async () => {
    const { signIn } = await openSchool(engine);
    const [anna, ben] = [await signIn("anna", "de"), await signIn("ben", "en")];
    await anna.ok(`POST ${BOOKINGS}`, { title: "Yoga", level: "Advanced", fee: "1200.50" });
    const { bytes } = await anna.send("GET /api/export/booking?format=csv&labels=true&fields=title,level,fee");
    expect(bytes.toString()).toMatch(/Titel.Stufe.Gebühr\r\nYoga.Fortgeschrittene/);
    const csv = { "content-type": "text/csv" };
    const { targets } = await anna.ok("POST /api/import/booking/preview", bytes, csv);
    expect(targets).toContainEqual(expect.objectContaining({ path: "fee", label: "Gebühr" }));
    await ben.ok("POST /api/import/booking", bytes, csv);
    expect(await ben.ok(`GET ${BOOKINGS}/2`)).toMatchObject({ title: "Yoga", level: "Advanced", fee: "1200.50" });
  });

  test("each recipient gets a mail, its document and a notification in their language", async () => {
    const { app, signIn, mails } = await openSchool(engine);
    const [anna, ben] = [await signIn("anna", "de"), await signIn("ben", "en")];
    await anna.ok(`POST ${BOOKINGS}`, { title: "Yoga", fee: "1200.50", discount: "5", contact: "jo@example.org" });
    await anna.ok(`POST ${BOOKINGS}/1/actions/confirm`);
    const sent = await mails(2);
    expect(sent).toMatchObject([
      {
        to: "anna@example.com",
        subject: "Bestätigt: Yoga",
        text: "1.200,50 € kostet Yoga. Sie haben 14 Tage Zeit. Sie sparen 5,00 €.",
        attachments: [{ filename: "Quittung 1.pdf" }],
      },
      {
        to: "ben@example.com,jo@example.org",
        subject: "Yoga is Confirmed",
        text: "Yoga costs €1,200.50. Pay within 14 days. You save €5.00.",
        attachments: [{ filename: "Receipt 1.pdf" }],
      },
    ]);
    expect(sent[0]?.messageId).not.toBe(sent[1]?.messageId);
    expect(sent.map(({ attachments }) => textOf(attachments[0].content))).toEqual([
      "Quittung Für Yoga haben wir 1.200,50 € erhalten. Seite 1",
      "Receipt We have received €1,200.50 for Yoga. Page 1",
    ]);
    const subjects = async (client: Client) => (await client.ok("GET /api/notifications")).items[0]?.subject;
    await expect.poll(() => subjects(anna), PATIENCE).toBe("Bestätigt: Yoga");
    expect(await subjects(ben)).toBe("Yoga is Confirmed");
    const logged = (await anna.ok("GET /api/calls")).items;
    expect(logged.find(({ name }: LoggedCall) => name === "confirmation")).toMatchObject({
      subject: "Yoga is Confirmed",
      translations: [{ to: ["anna@example.com"], subject: "Bestätigt: Yoga", body: expect.stringContaining("kostet") }],
    });
    expect(logged.find(({ name }: LoggedCall) => name === "tell")).toMatchObject({
      subject: "Bestätigt: Yoga",
      translations: [{ users: [2], subject: "Yoga is Confirmed", body: null }],
    });
    const [stored] = await findCalls(app.database, "WHERE name = 'confirmation'", []);
    const inDemo = stored ? await attachmentsOf(app, stored.content) : [];
    expect(inDemo.map(({ name }) => name)).toEqual(["Receipt 1.pdf", "Quittung 1.pdf"]);
    // Anna asked for the one that is kept, but it is everyone's.
    await expect.poll(async () => (await anna.ok(`GET ${BOOKINGS}/1`)).pdf?.name, PATIENCE).toBe("Receipt 1.pdf");
  });

  test("a call's other languages are withheld with its first", async () => {
    const { signIn, mails, app } = await openSchool(engine);
    const [anna] = [await signIn("anna", "de"), await signIn("ben", "en")];
    await anna.ok(`POST ${BOOKINGS}`, { title: "Yoga", fee: "1" });
    await anna.ok(`POST ${BOOKINGS}/1/actions/confirm`);
    await mails(2);
    await createAccount(app, { name: "cleo", email: "cleo@example.com", roles: ["Admin"], password: PASSWORD });
    const { items } = await (await signIn("cleo", "de")).ok("GET /api/calls");
    expect(items).toContainEqual(expect.objectContaining({ name: "confirmation", withheld: true }));
    expect(JSON.stringify(items)).not.toContain("Yoga");
  });

  test("a language whose mail is refused does not make the others get theirs twice", async () => {
    const refused = new Set(["ben@example.com"]);
    const school = await openSchool(engine, SCHOOL, (address) => (refused.has(address) ? 550 : undefined));
    const anna = await school.signIn("anna", "de");
    await anna.ok(`POST ${BOOKINGS}`, { title: "Yoga", fee: "1" });
    await anna.ok(`POST ${BOOKINGS}/1/actions/confirm`);
    const call = async (client: Client) => (await client.ok("GET /api/calls")).items.at(-1);
    await expect.poll(() => call(anna), PATIENCE).toMatchObject({ status: "failed" });
    const { error } = await call(anna.with({ "accept-language": "en" }));
    expect(error).toBe("The mail server answered 550. It has reached 1 of 2 recipients.");
    const cause = msg("transport.mailAnswer", { status: 550 });
    expect(await call(anna)).toMatchObject({
      label: "Bestätigung",
      error: german(msg("call.partlySent", { cause, reached: 1, recipients: 2 })),
    });

    refused.clear();
    await anna.ok("POST /api/calls/1/retry");
    expect((await school.mails(2)).map(({ to, subject }) => [to, subject])).toEqual([
      ["anna@example.com", "Bestätigt: Yoga"],
      ["ben@example.com", "Yoga is Confirmed"],
    ]);
  });

  test("an address follows its account, or else the visitor who gave it", async () => {
    const { anyone, signIn, mails } = await openSchool(engine);
    const [anna, ben] = [await signIn("anna", "de"), await signIn("ben", "en")];
    await anyone.ok("POST /api/records/enquiry", { email: "jo@example.org" }, { "accept-language": "de" });
    await ben.ok("POST /api/records/enquiry/1/actions/answer");
    await ben.ok("POST /api/records/enquiry", { email: "Anna@example.com" });
    await anna.ok("POST /api/records/enquiry", { email: "kim@example.org" });
    const subjects = (await mails(7)).map(({ to, subject }) => `${to} ${subject}`);
    expect(subjects).toEqual([
      "Anna@example.com Vielen Dank",
      ...Array(2).fill("jo@example.org Vielen Dank"),
      "kim@example.org,office@example.com Thank you",
      ...Array(3).fill("office@example.com Thank you"),
    ]);
  });

  test("mail about an account follows the account, or else the request for it", async () => {
    const { anyone, signIn, mails } = await openSchool(engine);
    await signIn("anna", "en");
    for (const name of ["anna", "ben"]) {
      await anyone.ok("POST /api/auth/reset", { email: `${name}@example.com` }, { "accept-language": "de" });
    }
    expect((await mails(2)).map(({ subject }) => subject)).toEqual([
      formatMessage(msg("mail.reset.subject", { app: "Evening school" })),
      german(msg("mail.reset.subject", { app: "Abendschule" })),
    ]);
  });
});
