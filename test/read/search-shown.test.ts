import { beforeAll, describe, expect, test } from "vitest";
import { APPLICATION, type Caller } from "../../src/engine/context/caller.ts";
import type { JsonObject } from "../../src/expr/json.ts";
import { dateText } from "../../src/expr/locale-formats.ts";
import { localeText } from "../../src/expr/locale-text.ts";
import { searchTermsOf } from "../../src/sql/search-terms.ts";
import { SCHOOL, SCHOOL_PATH } from "../languages/school.ts";
import { compiled, startApplication, type TestApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";

const BILLING = `# Billing

## Screens

| Route | Title | Shows | Fields |
|---|---|---|---|
| /invoices | Invoices | list of Invoice | number, customer, customer.city, total, created_by |

## Entities

### Name

| Field | Type |
|---|---|
| text | text |

### Card

| Field | Type |
|---|---|
| name | Name |

### Badge

| Field | Type | Options |
|---|---|---|
| card | Card | hidden |
| printed | = "<{card.name.text}>" | |

### Customer

| Field | Type |
|---|---|
| name | text |
| city | text |
| notes | text |
| unlisted | boolean |
| anonymous | boolean |
| invoices | Invoice via customer |
| turnover | = sum(invoices.lines.amount) |

### Tag

| Field | Type |
|---|---|
| name | text |

### Invoice

| Field | Type | Options |
|---|---|---|
| number | serial "INV-{0000}" | |
| subject | text | |
| customer | Customer | |
| agent | Customer | hidden |
| tags | many Tag | |
| phone | text | |
| badge | integer | |
| cost | money | |
| margin | money | hidden |
| due | date | |
| seen_at | datetime | |
| audited | date | hidden |
| overdue | = due + 14 days | |
| urgency | one of Low, VeryHigh | |
| channels | some of Post, Fax | |
| lines | Line via invoice | |
| total | = sum(lines.amount) | |

### Line

| Field | Type | Options |
|---|---|---|
| invoice | Invoice | parent |
| amount | money | |
| buyer | = invoice.customer | |
| due | = invoice.due | |
| doubled | = amount * invoice.badge | |

## States and transitions

### Invoice

| Action | From | To | Who |
|---|---|---|---|
| create | | Draft | |
| send | Draft | AwaitingPayment | Admin |

## Permissions

| Role | Includes |
|---|---|
| Clerk | |

| Role | May | Entity | Fields | Where |
|---|---|---|---|---|
| Clerk | read | Invoice | number, subject, customer, tags | |
| Clerk | read | Invoice | cost, urgency, state | subject = "Open" |
| Admin | all | Invoice | | |
| Clerk | read | Customer | notes | not unlisted |
| Clerk | read | Customer | name | not unlisted and not anonymous |

## Constants

| Name | Value |
|---|---|
| LOCALE | "de-DE" |
| CURRENCY | "EUR" |
| TIME_ZONE | "Europe/Berlin" |
`;

/** A text, what finds it, and what does not. */
const SPELLINGS: [string, string[], string[]][] = [
  ["García Müller", ["garcia muller", "GARCÍA", "mu\u0308ller"], ["arcia"]],
  ["Rene\u0301e", ["renee", "Renée"], []],
  ["Plain Cafe", ["café"], []],
  ["Große Straße", ["strasse", "STRAẞE"], []],
  ["Søren Łukasz Đorđe Ærø", ["soren lukasz dorde aero"], []],
  ["İzmir Gıda", ["izmir gida", "İZMİR GIDA", "ızmır"], []],
  ["Οδός Πάρου", ["ΟΔΟΣ", "οδοσ", "παρου"], []],
  ["Nguyễn Thị", ["nguyen thi"], []],
  ["Ｓｏｎｙ ４２ ﬁlm", ["sony 42 film"], []],
  ["Donau\u00addampfer", ["donaudampfer"], []],
  ["أحمد للتجارة", ["احمد", "أَحْمَد", "للتجاره"], []],
  ["שָׁלוֹם", ["שלום"], []],
  ["Ёлка мой", ["елка", "МОЙ"], ["мои"]],
  ["काम", ["का"], ["कम"]],
  ["ข้าวผัด", ["ผัด", "ข้าว"], ["ขาว", "ผด"]],
  ["ｶﾞｲﾄﾞ書", ["ガイド", "ド書"], ["カイト", "ガイト"]],
  ["北京市朝阳区", ["朝阳", "京市朝", "区"], ["北市"]],
  ["한국어 사전", ["한국", "한국".normalize("NFD")], ["하"]],
  ["غرفة ٣٠٩", ["309"], []],
  ["Part AB0075", ["ab75", "75", "075", "0075"], ["5"]],
  ["Seán O’Brien", ["obrien", "o'brien", "O’Bri", "brien"], ["seano"]],
  ["D'Angelo Oneil", ["dangelo", "o'neil"], []],
  ["R2027-0002", ["R2027-2", "r2027/0002", "2027-2"], ["R2027-1"]],
  ["R2027-0001 for 2", ["R2027-1", "R2027 2"], ["R2027-2", "2027-2"]],
];

describe.each(engines)("search on %s", (engine) => {
  let at: TestApplication;
  let clerk: Caller;
  const add = async (entity: string, values: JsonObject, caller = APPLICATION): Promise<number> =>
    (await at.create(caller, entity, values)).id;
  const found = async (entity: string, q: string, caller = APPLICATION): Promise<number[]> =>
    (await at.list(caller, entity, { q, sort: ["id"] })).map(({ id }) => Number(id));

  beforeAll(async () => {
    at = await startApplication(BILLING, engine);
    clerk = await at.person("cleo", ["Clerk"]);
    const zeta = await add("Customer", { name: "Zeta Pümps", city: "Köln", notes: "grumpy" });
    const unlisted = await add("Customer", { name: "Unlisted", unlisted: true });
    const anonymous = await add("Customer", { name: "Anonymous", anonymous: true });
    const tag = await add("Tag", { name: "Warranty" });
    const first = { subject: "Repair", customer: zeta, tags: [tag], phone: "+49 (0)30 5550 1234", badge: 80412 };
    await add("Invoice", { ...first, due: "2031-03-04", cost: "1234.50", urgency: "VeryHigh", channels: ["Fax"] });
    await add("Invoice", {
      subject: "Open",
      customer: unlisted,
      phone: "089/7654321",
      cost: "-199.95",
      urgency: "Low",
      seen_at: "2031-04-02T22:30:00Z",
      audited: "2031-03-04",
    });
    await add("Invoice", { customer: anonymous, agent: zeta, margin: "77", badge: 3, phone: "(415) 867-5309" });
    await add("Invoice", { subject: "Zeta", cost: "0.50" }, await at.person("ada", ["Admin"]));
    for (const amount of ["40.25", "20.50"]) await add("Line", { invoice: 1, amount });
    await add("Line", { invoice: 3, amount: "11.11" });
    await at.act(APPLICATION, "Invoice", 2, "send");
  });

  test.each(SPELLINGS)("finds %s stored, in a formula and as a title", async (text, finding, missing) => {
    const name = await add("Name", { text });
    const card = await add("Card", { name });
    const records = { Name: name, Card: card, Badge: await add("Badge", { card }) };
    for (const [entity, id] of Object.entries(records)) {
      for (const q of finding) expect(await found(entity, q), `${entity} ${q}`).toContain(id);
      for (const q of missing) expect(await found(entity, q), `${entity} ${q}`).not.toContain(id);
    }
  });

  test.each<[string, number[]]>([
    // References, and the columns of the list.
    ["zeta", [1, 4]],
    ["pumps repair warranty", [1]],
    ["koln", [1]],
    ["ada", [4]],
    ["grumpy", []],
    // Serials.
    ["0002", [2]],
    ["2", [2]],
    ["inv-2", [2]],
    ["inv-199", []],
    // Numbers.
    ["80412", [1]],
    ["80.412", [1]],
    ["1.234,50\u00a0€", [1]],
    ["1234,5", [1]],
    ["1234.50 EUR", [1]],
    ["1 234,50", [1]],
    ["1.234,51", []],
    ["-199,95", [2]],
    ["199", [2]],
    ["99,95", []],
    ["60,75 zeta", [1]],
    [",50", [4]],
    [".50", [4]],
    ["77", []],
    ["9".repeat(60), []],
    // Telephone numbers, in plain text.
    ["+493055501234", [1]],
    ["55501234", [1]],
    ["030 55 50 12 34", [1]],
    ["0049 30 5550-1234 repair", [1]],
    ["+49 89 765 43 21", [2]],
    ["+1 415 8675309", [3]],
    ["55501235", []],
    // Dates.
    ["04.03.2031", [1]],
    ["4/3/31 repair", [1]],
    ["2031-03-04", [1]],
    ["zeta 4. März 2031", [1]],
    ["Mar 4, 2031", [1]],
    ["18.03.2031", [1]],
    ["märz 2031", [1]],
    ["2031-04", [2]],
    ["03.04.2031, 00:30", [2]],
    ["02.04.2031", []],
    ["low 4 März 2031", []],
    // Labels.
    ["very high", [1]],
    ["fax", [1]],
    ["awaiting pay low", [2]],
    ["draft", [1, 3, 4]],
    ["draft low", []],
  ])("q=%j finds the invoices %j", async (q, expected) => {
    expect(await found("Invoice", q)).toEqual(expected);
  });

  test("finds by computed references and amounts", async () => {
    expect(await found("Line", "pumps")).toEqual([1, 2]);
    expect(await found("Line", "inv 3")).toEqual([3]);
    expect(await found("Line", "4.3.2031")).toEqual([1, 2]);
    expect(await found("Line", "33,33")).toEqual([3]);
    expect(await found("Customer", "60,75")).toEqual([1]);
  });

  test.each<[string, number[]]>([
    ["pumps", [1]],
    ["199,95 low awaiting", [2]],
    ["unlisted", []],
    ["anonymous", []],
    ["koln", []],
    ["warranty", []],
    ["ada", []],
    ["1234,50", []],
    ["55501234", []],
    ["very", []],
    ["04.03.2031", []],
    ["draft", []],
  ])("q=%j finds only by what a clerk may read: %j", async (q, expected) => {
    expect(await found("Invoice", q, clerk)).toEqual(expected);
  });

  test("follows a new title, amount or choice", async () => {
    const customer = await add("Customer", { name: "Walnut" });
    const id = await add("Invoice", { customer, cost: "808", channels: ["Fax"] });
    await at.update(APPLICATION, "Customer", customer, { name: "Maple" });
    expect(await at.list(APPLICATION, "Invoice", { q: "maple" })).toMatchObject([{ id, version: 1 }]);
    await at.update(APPLICATION, "Invoice", id, { cost: "909", channels: ["Post"] });
    expect(await found("Invoice", "maple 909 post")).toEqual([id]);
    for (const q of ["walnut", "808", "maple fax"]) expect(await found("Invoice", q)).toEqual([]);
  });
});

test("a number is found as each of the application's languages shows it", async () => {
  const at = await startApplication(`${BILLING}| LANGUAGES | ("de", "en") |\n`, "sqlite");
  await at.create(APPLICATION, "Invoice", { badge: 80412 });
  for (const q of ["80.412", "80,412"]) expect(await at.list(APPLICATION, "Invoice", { q }), q).toHaveLength(1);
});

test.each(engines)("an id is searched where a list shows it, on %s", async (engine) => {
  const at = await startApplication(BILLING.replace("| number, customer,", "| id, customer.id, customer,"), engine);
  for (const name of ["Acme", "Bolt", "Crux"]) await at.create(APPLICATION, "Customer", { name });
  await at.create(APPLICATION, "Invoice", { subject: "Repair", customer: 3 });
  for (const q of ["3", "#3 repair"]) expect(await at.list(APPLICATION, "Invoice", { q }), q).toHaveLength(1);
  expect(await at.list(APPLICATION, "Invoice", { q: "2" })).toEqual([]);
  expect(await at.list(APPLICATION, "Customer", { q: "3" })).toEqual([]);
});

test("a state is found by its label in each language", async () => {
  const at = await startApplication(compiled(SCHOOL, SCHOOL_PATH), "sqlite");
  await at.create(APPLICATION, "Booking", { title: "Pottery" });
  for (const q of ["open", "offen"]) expect(await at.list(APPLICATION, "Booking", { q }), q).toHaveLength(1);
});

test.each(["en-US", "en-GB", "de-DE", "fr-FR", "es-ES", "pt-BR", "pl-PL", "cs-CZ", "sv-SE", "ja-JP", "zh-CN", "ko-KR"])(
  "each word of a date as %s shows it stands for that day",
  (locale) => {
    const settings = { locale, currency: "EUR", timeZone: "UTC" };
    for (const shown of [dateText(settings, "2031-02-04"), dateText(settings, "2031-02-04", {})]) {
      const dates = searchTermsOf(shown, [settings]).map((term) => term.dates);
      expect(dates.length).toBeGreaterThan(2);
      for (const days of dates) expect(days, shown).toEqual([{ from: "2031-02-04", before: "2031-02-05" }]);
    }
  },
);

test.each([
  ["en-US", "USD"],
  ["en-AU", "USD"],
  ["en-IN", "INR"],
  ["de-DE", "EUR"],
  ["de-CH", "CHF"],
  ["fr-FR", "EUR"],
  ["pl-PL", "PLN"],
  ["sv-SE", "SEK"],
  ["pt-BR", "BRL"],
  ["ar-EG", "EGP"],
  ["fa-IR", "EUR"],
  ["bn-BD", "BDT"],
])("each word of an amount as %s shows %s stands for that amount", (locale, currency) => {
  const settings = { locale, currency, timeZone: "UTC" };
  const shown = localeText({ kind: "number", style: "money", scale: 2 }, -123456789n, settings);
  const terms = searchTermsOf(shown, [settings]);
  expect(terms.length).toBeGreaterThan(3);
  for (const { numbers } of terms) expect(numbers, shown).toContainEqual({ whole: "1234567", fraction: "89" });
});
