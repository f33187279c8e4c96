import { randomUUID } from "node:crypto";
import type { Application } from "../../../engine/context/application.ts";
import type { Mail } from "../../../engine/context/ports.ts";
import { formatMessage } from "../../../messages/format.ts";
import { textIn } from "../../../messages/language.ts";
import { msg } from "../../../messages/message.ts";
import { languageTagged } from "../../../model/language.ts";
import { mailHtml } from "../../delivery/mail-html.ts";
import { languageAt } from "../languages.ts";

/** A mail about an account. It quotes nothing that a stranger typed, since anyone can have one sent. */
export interface MailContent {
  readonly kind: "invitation" | "reset" | "sign-up" | "has-account" | "has-single-sign-on";
  readonly to: string;
  readonly link: string;
}

/** In the language of the address's account, or else in the one that it was `asked` for in. */
export async function renderMail(
  application: Application,
  { kind, to, link }: MailContent,
  asked?: string,
): Promise<Mail> {
  const { model, database: connection } = application;
  const language = languageTagged(model.languages, (await languageAt({ app: application, connection }, to)) ?? asked);
  const app = textIn(language, model.name);
  const subject = formatMessage(msg(`mail.${kind}.subject`, { app }), language);
  const before = formatMessage(msg(`mail.${kind}.before`, { app }), language);
  const after = formatMessage(msg(`mail.${kind}.after`), language);
  return {
    id: randomUUID(),
    to: [to],
    subject,
    text: `${before}\n\n${link}\n\n${after}\n`,
    html: mailHtml([`${before}\n\n`, { link }, `\n\n${after}`]),
  };
}
