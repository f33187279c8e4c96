import type { Application } from "../application.ts";
import { refused } from "../refusal.ts";
import type { Account } from "./account.ts";
import { voidLinks } from "./forget.ts";
import { issueLink, type NewLink } from "./links.ts";

/** A link with which the person chooses a password. It replaces their earlier links, which may have gone astray. */
export async function invite(app: Application, origin: string, account: Account): Promise<NewLink> {
  if (!account.active) throw refused("WRONG_STATE", `The account of ${account.email} is deactivated.`);
  await voidLinks(app.database, account.id);
  return issueLink(app, origin, "invitation", account);
}
