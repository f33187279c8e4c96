import { deleteWhere, type TableOwner } from "../../engine/storage/table-owner.ts";
import { DAY_MS } from "../../expr/zone.ts";

/** What an account has beside its `User` record. Tokens, links, recovery codes and clients are stored only as digests. */
export const ACCOUNT_TABLES: TableOwner = {
  tables: [
    { name: "_passwords", columns: { user_id: "integer", hash: "text" }, primaryKey: ["user_id"] },
    {
      name: "_sign_ins",
      columns: {
        digest: "text",
        user_id: "integer",
        kind: "text",
        name: "text?",
        created_at: "integer",
        used_at: "integer?",
        expires_at: "integer?",
      },
      primaryKey: ["digest"],
      indexes: [["user_id"], ["expires_at"]],
    },
    {
      name: "_sign_in_failures",
      columns: { digest: "text", failures: "integer", expires_at: "integer" },
      primaryKey: ["digest"],
      indexes: [["expires_at"]],
    },
    {
      name: "_known_clients",
      columns: { digest: "text", expires_at: "integer" },
      primaryKey: ["digest"],
      indexes: [["expires_at"]],
    },
    { name: "_setup_links", columns: { digest: "text", expires_at: "integer" }, primaryKey: ["digest"] },
    {
      name: "_account_links",
      columns: { digest: "text", purpose: "text", user_id: "integer?", email: "text", expires_at: "integer" },
      primaryKey: ["digest"],
      indexes: [["user_id"], ["expires_at"]],
    },
    {
      name: "_second_factors",
      // `last_step` is that of the last code taken. It is empty until the first code turns the factor on.
      columns: { user_id: "integer", secret: "text", last_step: "integer?" },
      primaryKey: ["user_id"],
    },
    { name: "_recovery_codes", columns: { user_id: "integer", digest: "text" }, primaryKey: ["user_id", "digest"] },
    {
      name: "_identities",
      // `unverified` is set where the provider did not vouch for the account's address when the two were linked.
      columns: { issuer: "text", subject: "text", user_id: "integer", unverified: "integer?" },
      primaryKey: ["issuer", "subject"],
      indexes: [["user_id"]],
    },
    // No row: never signed in. No time: the account is older than this table, and has left no trace of a sign-in.
    { name: "_last_sign_ins", columns: { user_id: "integer", at: "integer?" }, primaryKey: ["user_id"] },
    // `chosen` is the person's own choice, and `seen` what their browser last asked for.
    { name: "_languages", columns: { user_id: "integer", chosen: "text?", seen: "text?" }, primaryKey: ["user_id"] },
    {
      // What was asked for, and no link: each attempt makes its own.
      name: "_account_mails",
      columns: {
        id: "serial",
        purpose: "text",
        email: "text",
        user_id: "integer?",
        origin: "text",
        status: "text",
        error: "text?",
        attempts: "integer",
        due_at: "integer",
        expires_at: "integer",
        // Of the request that asked for it.
        language: "text?",
      },
      indexes: [["status", "due_at", "id"], ["user_id"], ["expires_at"]],
    },
  ],
  sweeps: [
    ...["_sign_ins", "_sign_in_failures", "_known_clients", "_setup_links", "_account_links"].map((table) =>
      deleteWhere(table, "expires_at <= $1"),
    ),
    // So long does an account go on showing what became of its mail.
    deleteWhere("_account_mails", "expires_at <= $1", 90 * DAY_MS),
  ],
};
