import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { smtpTransport } from "../../src/adapters/transports/smtp.ts";
import { AccountMailer } from "../../src/features/accounts/mail/mailer.ts";
import { createAccount } from "../../src/features/accounts/registration/create-account.ts";
import { Outbox } from "../../src/features/delivery/outbox.ts";
import { compiled, startApplication } from "../support/application.ts";
import { cleanUpLater, type Engine } from "../support/databases.ts";
import { Client } from "../support/http-client.ts";
import { smtpReceiver } from "../support/receivers.ts";
import { serveSite } from "../support/server.ts";

export const SCHOOL_PATH = "test/languages/school.md";
export const SCHOOL = readFileSync(SCHOOL_PATH, "utf8");
export const GERMAN = readFileSync("test/languages/school.de.po", "utf8");
export const PASSWORD = "a password for school";

/** Intl puts no-break spaces into amounts. */
export const spaced = (text: unknown): string => String(text).replace(/\s+/g, " ").trim();

/** The school, served and sending real mail. Anna and Ben are staff, and Anna is an Admin too. */
export async function openSchool(engine: Engine, source = SCHOOL, refusal?: Parameters<typeof smtpReceiver>[0]) {
  const started = await startApplication(compiled(source, SCHOOL_PATH), engine);
  const { app } = started;
  const smtp = await smtpReceiver(refusal);
  const email = smtpTransport(smtp.url, "school@example.com");
  const mailer = new AccountMailer(app, email);
  cleanUpLater(() => mailer.stop());
  const { url } = await serveSite({ app, mailer });
  const outbox = new Outbox(app, { publicUrl: url, transports: { email } });
  cleanUpLater(() => outbox.stop());
  for (const [name, roles] of Object.entries({ anna: ["Admin", "Staff"], ben: ["Staff"] })) {
    await createAccount(app, { name, email: `${name}@example.com`, roles, password: PASSWORD });
  }

  const anyone = new Client(url);
  return {
    ...started,
    url,
    anyone,
    async signIn(name: string, language: string): Promise<Client> {
      const browser = anyone.with({ "accept-language": language });
      const { token } = await browser.ok("POST /api/auth/sign-in", {
        email: `${name}@example.com`,
        password: PASSWORD,
      });
      return browser.withToken(token);
    },
    /** Waits for so many mails in all, and gives them in the order of their recipients. */
    async mails(count: number) {
      await expect.poll(() => smtp.mails.length, { timeout: 30_000, interval: 10 }).toBe(count);
      return smtp.mails
        .map(({ recipients, subject, text, attachments, messageId }) => ({
          to: recipients.toSorted().join(),
          subject,
          text: spaced(text),
          attachments,
          messageId,
        }))
        .sort((one, other) => one.to.localeCompare(other.to));
    },
  };
}
