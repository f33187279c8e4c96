import * as z from "zod/mini";
import { boolean, described, id, instant, integer, text, textOrNull, texts, type Wire } from "./schema.ts";

export const invitationSchema = z.strictObject({ link: text, expires_at: instant, mailed: boolean });
export type Invitation = Wire<typeof invitationSchema>;

const linkPurpose = z.enum(["invitation", "reset", "sign-up"]);

export const accountActivitySchema = z.strictObject({
  id,
  signed_in: described(boolean, "False for someone who has never signed in."),
  mail: described(
    z.nullable(
      z.strictObject({ purpose: linkPurpose, status: z.enum(["waiting", "sent", "failed"]), error: textOrNull }),
    ),
    "The last mail with a link. `error` says why one has failed, or why one is still waiting.",
  ),
});
export type AccountActivity = Wire<typeof accountActivitySchema>;

/** `kind` is that of its type, such as `text`, `date` or `choice`. `labels` are those of the `options`. */
const welcomeFieldSchema = z.strictObject({
  name: text,
  label: text,
  kind: text,
  options: texts,
  labels: z.optional(texts),
});
export type WelcomeField = Wire<typeof welcomeFieldSchema>;

export const welcomeFieldsSchema = z.strictObject({ fields: z.array(welcomeFieldSchema) });

/** What following a link will ask for. */
export const welcomeSchema = z.extend(welcomeFieldsSchema, { purpose: linkPurpose, email: text, needs_code: boolean });
export type WelcomeView = Wire<typeof welcomeSchema>;

export const credentialsSchema = z.strictObject({
  password: boolean,
  single_sign_on: boolean,
  totp: boolean,
  recovery_codes: described(integer, "How many are unused."),
});
export type CredentialsView = Wire<typeof credentialsSchema>;

/** `secret` is in base 32, for typing into an authenticator app. `uri` is the same for a QR code. */
export const totpSecretSchema = z.strictObject({ secret: text, uri: text });
export type TotpSecret = Wire<typeof totpSecretSchema>;

export const recoveryCodesSchema = z.strictObject({ recovery_codes: texts });
export type RecoveryCodes = Wire<typeof recoveryCodesSchema>;

/** A signed-in device or an API token. */
export const signInSchema = z.strictObject({
  id: text,
  name: textOrNull,
  created_at: instant,
  used_at: described(z.nullable(instant), "To within an hour."),
  expires_at: z.nullable(instant),
  current: described(boolean, "It is the one that asks."),
});
export type SignInView = Wire<typeof signInSchema>;

export const newTokenSchema = z.extend(signInSchema, { token: text });
export type NewTokenView = Wire<typeof newTokenSchema>;
