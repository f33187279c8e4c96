import * as z from "zod/mini";
import { type Application, readersLanguage } from "../../engine/context/application.ts";
import { refused } from "../../engine/context/refusal.ts";
import { USER } from "../../expr/tree.ts";
import { requireAccount } from "../../features/accounts/account.ts";
import { credentialsOf } from "../../features/accounts/credentials.ts";
import { activityOf } from "../../features/accounts/mail/queue.ts";
import { requestReset, requestSignUp } from "../../features/accounts/mail/requests.ts";
import { createAccount } from "../../features/accounts/registration/create-account.ts";
import { createFirstAdmin, requireSetupLink } from "../../features/accounts/registration/first-admin.ts";
import { invite, openPasswordLink, setPasswordByLink } from "../../features/accounts/registration/password-links.ts";
import { askableFields, fieldsToAsk } from "../../features/accounts/registration/required-fields.ts";
import { signUpFields } from "../../features/accounts/registration/sign-up.ts";
import { msg } from "../../messages/message.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed } from "../../model/lookup.ts";
import { choiceLabelsIn, fieldLabelIn } from "../../model/translated-labels.ts";
import {
  accountActivitySchema,
  invitationSchema,
  type WelcomeField,
  welcomeFieldsSchema,
  welcomeSchema,
} from "../../protocol/accounts.ts";
import { MOST_ACTIVITIES } from "../../protocol/limits.ts";
import { id, itemsOf, optionalText, optionalTexts, text, texts, values } from "../../protocol/schema.ts";
import { signedInSchema } from "../../protocol/wire.ts";
import { requireAdmin, requireAdminInPerson } from "../authorization.ts";
import { badRequest } from "../input.ts";
import { operation } from "../operation.ts";
import { idAt, target } from "../target.ts";
import { sessionOf, startSession } from "./sign-in.ts";

function welcomeFields(app: Application, fields: readonly Field[]): WelcomeField[] {
  const [language, user] = [readersLanguage(app), entityNamed(app.model, USER)];
  return fields.map((field) => ({
    name: field.name,
    label: fieldLabelIn(app.model, language, user, field),
    kind: field.type.kind,
    options: field.type.kind === "choice" ? field.type.options : [],
    ...(field.type.kind === "choice" && { labels: [...choiceLabelsIn(app.model, language, user, field).values()] }),
  }));
}

export const readSetupFields = operation({
  input: { token: text },
  output: welcomeFieldsSchema,
  async run({ app }, { token }) {
    await requireSetupLink(app, token);
    return { fields: welcomeFields(app, askableFields(app.model)) };
  },
});

export const setUp = operation({
  input: { token: text, name: optionalText(), email: text, password: text, values },
  output: signedInSchema,
  run: async (context, { token, ...admin }) => startSession(context, await createFirstAdmin(context.app, token, admin)),
});

export const readAccountFields = operation({
  authorize: requireAdmin,
  output: welcomeFieldsSchema,
  run: async ({ app, caller }) => ({ fields: welcomeFields(app, fieldsToAsk(app.model, caller.roles, "create")) }),
});

/** The record and its password, both or neither. */
export const addAccount = operation({
  authorize: requireAdminInPerson,
  input: { roles: texts, name: optionalText(), email: text, password: optionalText(), values },
  output: z.strictObject({ id }),
  run: async ({ app, caller }, given) => ({
    id: await createAccount(app, { ...given, asked: fieldsToAsk(app.model, caller.roles, "create"), by: caller }),
  }),
});

export const readActivity = operation({
  authorize: requireAdmin,
  input: { ids: optionalTexts() },
  output: itemsOf(accountActivitySchema),
  async run({ app, connection }, { ids = [] }) {
    if (ids.length > MOST_ACTIVITIES) throw badRequest(msg("account.tooManyIds", { most: MOST_ACTIVITIES }));
    return { items: await activityOf(connection, ids.map(idAt), readersLanguage(app)) };
  },
});

/** The Admin gets the link even if it is mailed: they could set the password themselves. */
export const sendInvitation = operation({
  authorize: requireAdminInPerson,
  input: { id: target },
  output: invitationSchema,
  async run({ app, site: { mailer }, origin }, { id }) {
    const account = await requireAccount(app, idAt(id));
    const { url, expiresAt } = await (mailer?.invite(origin, account) ?? invite(app, origin, account));
    return { link: url, expires_at: new Date(expiresAt).toISOString(), mailed: mailer !== undefined };
  },
});

const mailing = (request: typeof requestReset) =>
  operation({
    input: { email: text },
    async run({ app, site: { mailer }, client, origin }, { email }) {
      if (!mailer) throw refused("FORBIDDEN", msg("account.noMail"));
      await request(app, mailer, { email, client, origin });
    },
  });

export const mailResetLink = mailing(requestReset);
export const mailSignUpLink = mailing(requestSignUp);

export const describeLink = operation({
  input: { token: text },
  output: welcomeSchema,
  async run({ app }, { token }) {
    const { purpose, email, account } = await openPasswordLink(app, token);
    return {
      purpose,
      email,
      needs_code: account !== undefined && (await credentialsOf(app.database, account.id)).secondFactor,
      fields: account === undefined ? welcomeFields(app, signUpFields(app.model)) : [],
    };
  },
});

export const followLink = operation({
  input: { token: text, password: text, code: optionalText(), name: optionalText(), values },
  output: signedInSchema,
  run: async ({ app, client, device }, given) => sessionOf(await setPasswordByLink(app, { ...given, client, device })),
});
