import { fold } from "../../expr/text.ts";
import type { Application } from "../application.ts";
import { refused } from "../refusal.ts";
import { isEmailAddress } from "../write/field-values.ts";
import { type Account, findAccountByAddress, plainAddress } from "./account.ts";
import { type Allowance, allowanceLocks, requireAllowances, useAllowances } from "./allowances.ts";
import { credentialsOf } from "./credentials.ts";
import type { Letter } from "./letters.ts";
import { issueLink } from "./links.ts";
import type { AccountMailer } from "./mailer.ts";
import { requireSignUp } from "./sign-up.ts";
import { digestOf } from "./tokens.ts";

// What anyone may ask for. Until the answer has left, nothing here looks at whether the address has an account.

const HOUR_MS = 60 * 60 * 1000;
const MOST_FOR_ADDRESS = 5;
const MOST_FOR_CLIENT = 50;

export interface MailRequest {
  readonly email: string;
  readonly client: string;
  /** Where the link leads. */
  readonly origin: string;
}

export async function requestReset(app: Application, mailer: AccountMailer, request: MailRequest): Promise<void> {
  const email = await admit(app, request);
  mailer.sendLater(async () => {
    const account = await findAccountByAddress(app, email);
    return account && wayBackIn(app, request.origin, account, "reset");
  });
}

/** No `User` is created, and no password chosen, until whoever reads the mail follows its link. */
export async function requestSignUp(app: Application, mailer: AccountMailer, request: MailRequest): Promise<void> {
  await requireSignUp(app);
  const email = await admit(app, request);
  mailer.sendLater(async () => {
    const account = await findAccountByAddress(app, email);
    if (account) return wayBackIn(app, request.origin, account, "has-account");
    return { kind: "sign-up", to: email, link: (await issueLink(app, request.origin, "sign-up", { email })).url };
  });
}

/** A new link leaves earlier ones valid, so using up an address's allowance does not keep its owner out. */
async function admit({ database, clock }: Application, request: MailRequest): Promise<string> {
  const email = plainAddress(request.email);
  if (!isEmailAddress(email)) {
    throw refused("INVALID_VALUE", "Email must be an email address, such as name@example.com.", "email");
  }
  const allowances: Allowance[] = [
    { digest: digestOf("mail to", fold(email)), most: MOST_FOR_ADDRESS, windowMs: HOUR_MS },
    { digest: digestOf("mail for", request.client), most: MOST_FOR_CLIENT, windowMs: HOUR_MS },
  ];
  await database.transaction(async (transaction) => {
    await requireAllowances(transaction, allowances, clock.now(), "Too many mails have been asked for.");
    await useAllowances(transaction, allowances, clock.now());
  }, allowanceLocks(allowances));
  return email;
}

/** It goes to the stored address, which may differ from one that merely compares equal to it. */
async function wayBackIn(
  app: Application,
  origin: string,
  account: Account,
  kind: "reset" | "has-account",
): Promise<Letter | undefined> {
  if (!account.active) return undefined;
  const { password, singleSignOn } = await credentialsOf(app.database, account.id);
  // With a password of their own, they would keep their access after the provider had withdrawn it.
  if (singleSignOn && !password) return { kind: "has-single-sign-on", to: account.email, link: `${origin}/sign-in` };
  return { kind, to: account.email, link: (await issueLink(app, origin, "reset", account)).url };
}
