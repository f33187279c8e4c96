import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect } from "vitest";
import type { Instance } from "../../storage/instances.ts";
import { type Answer, type Client, query } from "../../support/http-client.ts";
import { plainSql } from "../../support/postgres-cluster.ts";

export const LEDGER = join(import.meta.dirname, "ledger.md");

const ACCOUNTS = 5;

/** Each finds the rows that a write which was half applied would leave. */
const BREACHES = {
  "a transfer has two entries that cancel out": `
    SELECT t.id FROM "Transfer" t LEFT JOIN "Entry" e ON e.transfer = t.id
    GROUP BY t.id HAVING count(e.id) <> 2 OR sum(e.amount) <> 0 OR max(e.amount) <> t.amount`,
  "an entry has its transfer": `SELECT e.id FROM "Entry" e LEFT JOIN "Transfer" t ON t.id = e.transfer WHERE t.id IS NULL`,
  "a balance is the sum of its entries": `
    SELECT id FROM "Account" a WHERE balance <> (SELECT coalesce(sum(amount), 0) FROM "Entry" WHERE account = a.id)`,
  "numbers have no gaps or repeats": `
    SELECT count(*) FROM "Transfer" HAVING count(*) <> count(DISTINCT number) OR count(*) <> max(CAST(substr(number, 2) AS integer))`,
  "each transfer is in the history once": `
    SELECT count(*) FROM _history WHERE entity = 'Transfer' HAVING count(*) <> (SELECT count(*) FROM "Transfer")`,
};

/** Books transfers in ledger.md, and remembers what the server said of each. */
export class Ledger {
  readonly acknowledged = new Set<string>();
  readonly #refused = new Set<string>();
  #sent = 0;

  private constructor(public client: Client) {}

  static async open(instance: Instance): Promise<Ledger> {
    const client = await instance.firstAdmin();
    for (let at = 0; at < ACCOUNTS; at++) await client.ok("POST /api/records/account", { name: `Account ${at}` });
    return new Ledger(client);
  }

  follow({ url }: Instance): void {
    this.client = this.client.at(url);
  }

  async transfer(memo = "rent"): Promise<Answer> {
    const serial = this.#sent++;
    const [reference, payer, payee] = [`booked ${serial}`, 1 + (serial % ACCOUNTS), 1 + ((serial + 2) % ACCOUNTS)];
    const answer = await this.client.send("POST /api/records/transfer", {
      reference,
      payer,
      payee,
      amount: 1 + serial,
      memo,
    });
    (answer.status === 201 ? this.acknowledged : this.#refused).add(reference);
    return answer;
  }

  /** Looks at the data past Ninefold, while nothing writes. `storage` is the server's `--data` or `--database`. */
  async audit([option, place = ""]: readonly string[]): Promise<void> {
    const file = option === "--data" ? new DatabaseSync(join(place, "database.sqlite"), { readOnly: true }) : undefined;
    const rows = async (sql: string): Promise<Record<string, unknown>[]> =>
      file?.prepare(sql).all() ?? plainSql(place, sql);
    try {
      if (file) expect(await rows("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
      for (const [promise, breaches] of Object.entries(BREACHES)) expect(await rows(breaches), promise).toEqual([]);

      const stored = new Set((await rows('SELECT reference FROM "Transfer"')).map(({ reference }) => reference));
      expect(
        [...this.acknowledged].filter((one) => !stored.has(one)),
        "acknowledged, but lost",
      ).toEqual([]);
      expect(
        [...this.#refused].filter((one) => stored.has(one)),
        "refused, but stored",
      ).toEqual([]);
      const found = await this.client.ok(
        `GET /api/records/transfer?${query({ q: "booked", count: true, limit: 1, fields: "amount" })}`,
      );
      expect(found.count, "the word index has every transfer").toBe(stored.size);
    } finally {
      file?.close();
    }
  }
}
