import { type Account, findAccount, findAccountByAddress, plainAddress } from "../runtime/accounts/account.ts";
import { usersWithoutCredentials } from "../runtime/accounts/credentials.ts";
import { invite } from "../runtime/accounts/invitations.ts";
import { mailOf } from "../runtime/accounts/letters.ts";
import type { Application } from "../runtime/application.ts";
import type { Courier, Mail } from "../runtime/ports.ts";
import { CommandFailure } from "./failure.ts";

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
  courier: Courier<Mail> | undefined,
): Promise<Invited> {
  const { email } = account;
  const { url: link } = await invite(app, origin, account);
  const mail = mailOf(app.model, { kind: "invitation", to: email, link });
  const attempt = await courier?.(mail, AbortSignal.timeout(MAIL_MS));
  return attempt?.result === "answered"
    ? { email, mailed: true }
    : { email, mailed: false, link, fault: attempt?.reason };
}
