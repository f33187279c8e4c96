import { buffer } from "node:stream/consumers";
import { beforeAll, describe, expect, test } from "vitest";
import { smtpTransport } from "../../src/adapters/transports/smtp.ts";
import type { Application } from "../../src/engine/context/application.ts";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { contextFor } from "../../src/engine/context/context.ts";
import { loadFiles } from "../../src/engine/storage/stored-file.ts";
import { Outbox } from "../../src/features/delivery/outbox.ts";
import { findCalls } from "../../src/features/delivery/stored-calls.ts";
import { fileContent } from "../../src/features/files/downloads.ts";
import { exampleResults } from "../../src/host/examples.ts";
import type { FileJson } from "../../src/protocol/wire.ts";
import { compiled, startApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";
import { smtpReceiver } from "../support/receivers.ts";
import { BILLING, BILLING_PATH, type Billing, openBilling, PNG } from "./billing.ts";
import { textOf } from "./pdf.ts";

test("Examples print documents", async () => {
  const results = [];
  for await (const result of exampleResults(compiled(BILLING, BILLING_PATH), {})) results.push(result.failure);
  expect(results).toEqual([undefined, undefined, undefined]);
});

describe.each(engines)("kept and mailed documents, on %s", (engine) => {
  let billing: Billing;
  let smtp: Awaited<ReturnType<typeof smtpReceiver>>;
  beforeAll(async () => {
    [billing, smtp] = [await openBilling(engine), await smtpReceiver()];
  });

  /** Nothing is made until this is called. It gives the mail that has arrived meanwhile. */
  async function deliver(app: Application = billing.app) {
    const transports = { email: smtpTransport(smtp.url, "shop@example.com") };
    const outbox = new Outbox(app, { transports, publicUrl: "https://shop.example" });
    try {
      await expect.poll(() => findCalls(app.database, "WHERE status = 'waiting'", [])).toEqual([]);
    } finally {
      await outbox.stop();
    }
    return smtp.mails.splice(0);
  }
  const act = (id: number, action: string) => billing.office.ok(`POST /api/records/invoice/${id}/actions/${action}`);
  const kept = async (id: number) => (await billing.office.ok(`GET /api/records/invoice/${id}`)).pdf;
  const keptPdf = async (id: number) => billing.pdf(`files/${(await kept(id)).id}`);
  const lastCall = async () => (await billing.office.ok("GET /api/calls?limit=1")).items[0];

  test("its content is fixed at the commit, and the mail of the same write carries the same file", async () => {
    const { office } = billing;
    const seal = (await office.upload("seal.png", new Uint8Array(PNG), "image/png")).body.id;
    const { id, number, customer } = await billing.invoice({ customer: await billing.customer({ seal }) });
    await act(id, "issue");
    await office.ok(`PATCH /api/records/customer/${customer}`, { name: "Renamed", seal: null });
    const [mail] = await deliver();

    const [file, pdf] = [await kept(id), await keptPdf(id)];
    expect(file).toMatchObject({ name: `Invoice ${number} for Acme.pdf`, type: "application/pdf" });
    expect(textOf(pdf)).toMatch(/Acme Item .* €96\.92/);
    expect(pdf.toString("latin1")).toMatch(/\/Subtype ?\/Image/);
    expect(mail?.attachments.map(({ filename, content }) => [filename, content.equals(pdf)])).toEqual([
      [file.name, true],
    ]);
    expect(textOf(await billing.pdf(`documents/invoice_pdf/${id}`))).toContain("Renamed");
    expect(await billing.app.database.query("SELECT id FROM _files WHERE id = $1", [seal])).toEqual([]);

    await act(id, "send");
    expect((await deliver())[0]?.attachments[0]?.content.equals(pdf)).toBe(true);
  });

  test("a mail carries what an earlier write has yet to keep, and what a list has", async () => {
    const { id, customer } = await billing.invoice();
    await act(id, "keep");
    await billing.office.ok(`PATCH /api/records/customer/${customer}`, { name: "Renamed" });
    await act(id, "send");
    expect((await deliver())[0]?.attachments.map(({ content }) => textOf(content))).toEqual([
      expect.stringContaining("Acme"),
    ]);

    await billing.invoice({ customer });
    await billing.office.ok(`POST /api/records/customer/${customer}/actions/mail_all`);
    const names = (await deliver())[0]?.attachments.map(({ filename }) => filename);
    expect(names).toEqual(Array(2).fill(expect.stringContaining("for Renamed.pdf")));
  });

  test("a mail has conditions, and attaches a document by its name", async () => {
    const { id, number } = await billing.invoice();
    await act(id, "remind");
    const [mail] = await deliver();
    expect([mail?.subject, mail?.text?.trim()]).toEqual([`Due: ${number}`, "There is still time.\nThanks"]);
    expect(mail?.attachments.map(({ filename, content }) => [filename, textOf(content)])).toEqual([
      [`Summary ${number}.pdf`, "Widget €96.92 Pay! Margin"],
    ]);
  });

  test("a failure shows among the calls, sends no bare mail, and is never put over a later document", async () => {
    const { office } = billing;
    const { id } = await billing.invoice({ note: "漢" });
    await act(id, "issue");
    expect(await deliver()).toEqual([]);
    const failed = {
      status: "failed",
      error: expect.stringContaining("No font has 漢"),
      remedies: ["retry", "dismiss"],
    };
    expect((await office.ok("GET /api/calls?limit=2")).items).toMatchObject([failed, failed]);

    const admin = await billing.signedIn("ada", ["Admin"]);
    const unnamed = { error: expect.stringContaining("No font has one of its characters") };
    const { items: calls } = await admin.ok("GET /api/calls?limit=2");
    expect(calls).toMatchObject([unnamed, unnamed]);
    expect(JSON.stringify(calls)).not.toContain("漢");
    const notices = async (by = office) => (await by.ok(`GET /api/records/invoice/${id}/undelivered-mail`)).items;
    const notice = { status: "failed", cause: failed.error };
    expect(await notices()).toMatchObject([
      { ...notice, document: "Invoice PDF" },
      { ...notice, to: [] },
    ]);
    expect(await notices(await billing.signedIn("pat", ["Packer"]))).toEqual([]);

    await office.ok(`PATCH /api/records/invoice/${id}`, { note: "Locked" });
    await act(id, "keep");
    await deliver();
    const parked = await lastCall();
    expect(parked).toMatchObject({ status: "parked", outcome_unknown: false, remedies: ["retry", "dismiss"] });
    await office.ok(`PATCH /api/records/invoice/${id}`, { note: "Second" });
    await act(id, "keep");
    await deliver();
    await office.ok(`POST /api/calls/${parked.id}/retry`);
    await deliver();
    expect((await office.ok("GET /api/calls?limit=2")).items).toMatchObject(Array(2).fill({ status: "succeeded" }));
    expect(textOf(await keptPdf(id))).toContain("Second");
    expect((await notices()).map(({ document }: { document?: string }) => document)).toEqual([undefined]);
  });

  test("forget reaches what is not yet rendered", async () => {
    const customer = await billing.customer({ address: "7 Hidden Lane" });
    const { id } = await billing.invoice({ customer });
    await act(id, "keep");
    await act(id, "send");
    const stored = () => billing.app.database.query("SELECT id FROM _calls WHERE content LIKE '%Hidden Lane%'");
    expect(await stored()).toHaveLength(2);
    await billing.office.ok(`POST /api/records/customer/${customer}/actions/forget_address`);
    expect([await stored(), await deliver(), await kept(id)]).toEqual([[], [], null]);
  });

  // Last, since it leaves the server behind.
  test("a waiting document outlasts a migration as it was", async () => {
    const { id } = await billing.invoice();
    await act(id, "keep");
    const source = BILLING.replace("Thank you.", "Many thanks.")
      .replace("| pdf | file | system |", "| paper | file | system, was pdf |")
      .replace(/\| pdf \||invoices\.pdf|changed\(pdf\)|\bpdf is/g, (old) => old.replace("pdf", "paper"));
    const next = await startApplication(compiled(source, BILLING_PATH), billing.app.database);
    await deliver(next.app);
    const { paper } = (await next.read(APPLICATION, "Invoice", id)) as { paper: FileJson };
    const [file] = await loadFiles(next.app.database, [paper.id]);
    expect(textOf(await buffer(fileContent(contextFor(next.app, APPLICATION), file)))).toContain("Thank you.");
  });
});
