import { ACCOUNTS } from "./en/accounts.ts";
import { DATABASE } from "./en/database.ts";
import { DOCUMENTS } from "./en/documents.ts";
import { FEATURES } from "./en/features.ts";
import { HTTP } from "./en/http.ts";
import { IMPORT } from "./en/import.ts";
import { LABELS } from "./en/labels.ts";
import { MCP } from "./en/mcp.ts";
import { READ } from "./en/read.ts";
import { TRANSPORTS } from "./en/transports.ts";
import { VALUES } from "./en/values.ts";
import { WRITE } from "./en/write.ts";

/**
 * Every message, as whole sentences in ICU syntax. `<lower>` marks a label in the middle of a sentence, where some
 * languages keep its capital and English does not. `{subject}` is what a value belongs to, such as its field.
 */
export const ENGLISH = {
  verbatim: "{text}",
  quoted: "“{text}”",
  sentences: "{first} {second}",
  ...ACCOUNTS,
  ...DATABASE,
  ...DOCUMENTS,
  ...FEATURES,
  ...HTTP,
  ...IMPORT,
  ...LABELS,
  ...MCP,
  ...READ,
  ...TRANSPORTS,
  ...VALUES,
  ...WRITE,
} as const;
