import * as z from "zod/mini";
import { boolean, described, id, instant, integer, text, textOrNull, texts, type Wire } from "./schema.ts";

const recipientSchema = z.strictObject({
  address: text,
  status: z.enum(["sent", "deferred", "rejected", "unconfirmed"]),
  error: textOrNull,
});

/** Secrets appear as their names. */
export const loggedCallSchema = z.strictObject({
  id,
  name: text,
  label: described(z.optional(text), "Its name for a reader of another language than the specification's."),
  kind: z.enum(["http", "email", "notify", "code", "document"]),
  status: described(
    z.enum(["waiting", "skipped", "succeeded", "failed", "parked", "dismissed"]),
    "`skipped` had no recipients. `parked` needs an Admin: its outcome is unknown, or its effects were refused.",
  ),
  error: textOrNull,
  at: instant,
  attempts: integer,
  retry_at: described(z.nullable(instant), "When a waiting call that has gone wrong is tried again."),
  entity: described(textOrNull, "As the specification names it."),
  record: z.nullable(id),
  to: described(texts, "Addresses, or the method and URL."),
  users: described(z.array(id), "The users whom a notification or mail is for."),
  subject: textOrNull,
  body: textOrNull,
  translations: described(
    z.optional(z.array(z.strictObject({ to: texts, users: z.array(id), subject: text, body: textOrNull }))),
    "What it says to those of its addresses or notified users who read another language.",
  ),
  attachments: described(z.optional(texts), "In a demo, the names of the files that it carries."),
  reply: described(textOrNull, "The start of the last reply that was of no use."),
  recipients: described(z.array(recipientSchema), "For a mail, once an attempt has gone wrong."),
  outcome_unknown: described(boolean, "It is parked because nobody knows whether the receiver has carried it out."),
  remedies: described(
    z.array(z.enum(["retry", "succeeded", "failed", "dismiss"])),
    "What an Admin can do about it. `succeeded` and `failed` settle it with that outcome.",
  ),
  reply_fields: described(texts, "The names in its `Reply`."),
  withheld: described(boolean, "Its destination or content is left out, since the caller may not read its values."),
});
export type LoggedCall = Wire<typeof loggedCallSchema>;

export const undeliveredMailSchema = z.strictObject({
  at: instant,
  status: described(
    z.enum(["delayed", "failed", "unconfirmed"]),
    "`delayed` is still being tried, and `unconfirmed` may have arrived.",
  ),
  to: described(texts, "Of those who lack it, the addresses that the caller can read anyway."),
  document: described(z.optional(text), "For a document that was to be kept, in place of a mail: its label."),
  cause: described(z.optional(text), "Why a document could not be made."),
});
export type UndeliveredMail = Wire<typeof undeliveredMailSchema>;

export const loggedTimerSchema = z.strictObject({
  id,
  /** Both are null for a timer of the application. */
  entity: textOrNull,
  record: z.nullable(id),
  action: text,
  due_at: instant,
  status: z.enum(["parked", "waiting"]),
  error: textOrNull,
});
export type LoggedTimer = Wire<typeof loggedTimerSchema>;

export const awaitedAddressSchema = z.strictObject({
  url: textOrNull,
  call: z.nullable(z.enum(["waiting", "succeeded", "failed"])),
});
export type AwaitedAddress = Wire<typeof awaitedAddressSchema>;
