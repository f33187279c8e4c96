import type { SystemTable } from "../../sql/system-table.ts";

/** What an account has beside its `User` record. Tokens, addresses and clients are stored only as digests. */
export const ACCOUNT_TABLES: readonly SystemTable[] = [
  { name: "_passwords", columns: { user_id: "integer", hash: "text" }, primaryKey: ["user_id"] },
  {
    name: "_sign_ins",
    columns: { digest: "text", user_id: "integer", created_at: "integer", expires_at: "integer" },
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
];
