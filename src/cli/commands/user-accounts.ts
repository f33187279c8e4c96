import type { Application } from "../../engine/context/application.ts";
import type { Mail, Transport } from "../../engine/context/ports.ts";
import { type Account, findAccount, findAccountByAddress, plainAddress } from "../../features/accounts/account.ts";
import { usersWithoutCredentials } from "../../features/accounts/credentials.ts";
import { renderMail } from "../../features/accounts/mail/templates.ts";
import { invite } from "../../features/accounts/registration/password-links.ts";
import { CommandFailure } from "../../host/failure.ts";
import { formatMessage } from "../../messages/format.ts";

const MAIL_MS = 20_000;

export async function accountAt(app: Application, email: string): Promise<Account> {
  const account = await findAccountByAddress(app, plainAddress(email));
  if (account === undefined) throw new CommandFailure(`No account has the address ${email}.`);
  return account;
}

/** The active accounts that nobody can sign in to yet. */
export async function newAccounts(app: Application): Promise<Account[]> {
  const accounts: Account[] = [];
  for (const id of await usersWithoutCredentials(app)) {
    const account = await findAccount(app, id);
    if (account?.active) accounts.push(account);
  }
  return accounts;
}

/** A link is given only if it was not mailed, so that none lies about in a terminal without need. */
export type Invited =
  | { readonly email: string; readonly mailed: true }
  | { readonly email: string; readonly mailed: false; readonly link: string; readonly fault?: string };

export async function inviteNow(
  app: Application,
  origin: string,
  account: Account,
  transport: Transport<Mail> | undefined,
): Promise<Invited> {
  const { email } = account;
  const { url: link } = await invite(app, origin, account);
  const mail = await renderMail(app, { kind: "invitation", to: email, link });
  const attempt = await transport?.(mail, AbortSignal.timeout(MAIL_MS));
  return attempt?.result === "answered"
    ? { email, mailed: true }
    : { email, mailed: false, link, fault: attempt && formatMessage(attempt.reason) };
}
