import type { Application } from "../../../engine/context/application.ts";
import { type Attempt, autocommit, type Connection, type Mail, type Transport } from "../../../engine/context/ports.ts";
import { TOPICS } from "../../../engine/context/topics.ts";
import { type BackgroundLoop, startLoop } from "../../../engine/outbox/background-loop.ts";
import { requireCurrentModel } from "../../../engine/storage/current-model.ts";
import { MINUTE_MS } from "../../../expr/zone.ts";
import { formatMessage } from "../../../messages/format.ts";
import { type Message, msg } from "../../../messages/message.ts";
import { backOffMs } from "../../delivery/retries.ts";
import { type Account, findAccountByAddress, withCredentialsLock } from "../account.ts";
import { credentialsOf } from "../credentials.ts";
import { issueLink, type NewLink, spendLink } from "../links.ts";
import { invite } from "../registration/password-links.ts";
import { assignMail, endMail, type LeasedMail, leaseMail, postponeMail, queueMail, soonestMails } from "./queue.ts";
import { type MailContent, renderMail } from "./templates.ts";

const AT_ONCE = 4;
const ATTEMPT_MS = 20_000;
const GRACE_AT_STOP_MS = 5000;
/** Someone is waiting for this mail, so the waits stay short. */
const LONGEST_WAIT_MS = 5 * MINUTE_MS;

/** Sends the queued mail about accounts. Any number of instances may run one. */
export class AccountMailer {
  readonly #app: Application;
  readonly #writes: Connection;
  readonly #transport: Transport<Mail>;
  readonly #underWay = new Set<Promise<unknown>>();
  readonly #stopping = new AbortController();
  readonly #loop: BackgroundLoop;
  #round: Promise<number> = Promise.resolve(0);

  constructor(app: Application, transport: Transport<Mail>) {
    this.#app = app;
    this.#writes = autocommit(app.database);
    this.#transport = transport;
    this.#loop = startLoop(app, TOPICS.accountMails, () => this.#nextRound());
  }

  /** The work begins after the answer has left, so whatever it finds out cannot show in how long that took. */
  wake(): void {
    this.#app.database.announce(TOPICS.accountMails);
  }

  /** The first attempt mails the link that it gives. That link is not kept, so later ones make another. */
  async invite(origin: string, account: Account): Promise<NewLink> {
    const { clock } = this.#app;
    const asked = { purpose: "invitation", email: account.email, user: account.id, origin } as const;
    let mail: LeasedMail | undefined;
    const link = await invite(this.#app, origin, account, async (transaction) => {
      const now = clock.now();
      mail = await leaseMail(transaction, await queueMail(transaction, asked, now), now);
    });
    if (mail) this.#start(mail, { content: { kind: "invitation", to: account.email, link: link.url } });
    return link;
  }

  /** Resolves when no mail is due or under way. */
  async settled(): Promise<void> {
    while ((await this.#nextRound()) <= 0 || this.#underWay.size > 0) await Promise.all(this.#underWay);
  }

  /** What has just been asked for gets its attempt. Those that do not finish soon are left to the next instance. */
  async stop(): Promise<void> {
    await this.#loop.stop();
    await requireCurrentModel(this.#app)
      .then(() => this.#nextRound())
      .catch(() => undefined);
    const grace = setTimeout(() => this.#stopping.abort(), GRACE_AT_STOP_MS);
    await Promise.all(this.#underWay);
    clearTimeout(grace);
  }

  #nextRound(): Promise<number> {
    const run = (): Promise<number> => this.#startDue();
    this.#round = this.#round.then(run, run);
    return this.#round;
  }

  /** Returns how long to sleep. */
  async #startDue(): Promise<number> {
    const { database, clock } = this.#app;
    const soonest = await soonestMails(database, Math.max(0, AT_ONCE - this.#underWay.size));
    for (const { id } of soonest.filter(({ dueAt }) => dueAt <= clock.now())) {
      const mail = await leaseMail(this.#writes, id, clock.now());
      if (mail) this.#start(mail);
    }
    return (soonest[0]?.dueAt ?? Infinity) - clock.now();
  }

  #start(mail: LeasedMail, prepared?: PreparedMail): void {
    const work = this.#send(mail, prepared)
      .catch((error: unknown) => this.#app.log.error({ err: error }, "A mail about an account will be tried again"))
      .finally(() => {
        this.#underWay.delete(work);
        this.#loop.wake();
      });
    this.#underWay.add(work);
  }

  async #send(mail: LeasedMail, given: PreparedMail | undefined): Promise<void> {
    const { clock, log } = this.#app;
    const { id, purpose: kind, attempts, expiresAt } = mail;
    const giveUp = (reason: Message): Promise<void> => {
      log.warn({ kind, reason: formatMessage(reason) }, "Could not send a mail about an account");
      return endMail(this.#writes, id, reason);
    };
    if (clock.now() >= expiresAt) return giveUp(msg("mail.expired"));
    const prepared = given ?? (await prepareMail(this.#app, mail));
    if (prepared === undefined) return endMail(this.#writes, id, msg("mail.accountChanged"));

    const attempt = await this.#attempt(await renderMail(this.#app, prepared.content, mail.language));
    if (attempt.result === "answered") return endMail(this.#writes, id, null);
    const { result, reason, unconfirmed } = attempt;
    if (prepared.link && !unconfirmed) await spendLink(this.#writes, prepared.link);
    // A second mail with a link does less harm than none.
    if (result === "failed" && !(unconfirmed && attempts === 1)) return giveUp(reason);
    await postponeMail(this.#writes, id, clock.now() + Math.min(backOffMs(attempts), LONGEST_WAIT_MS), reason);
    log.warn({ kind, reason: formatMessage(reason), attempts }, "A mail about an account will be tried again");
  }

  async #attempt(mail: Mail): Promise<Attempt> {
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), ATTEMPT_MS);
    try {
      return await this.#transport(mail, AbortSignal.any([limit.signal, this.#stopping.signal]));
    } finally {
      clearTimeout(timer);
    }
  }
}

interface PreparedMail {
  readonly content: MailContent;
  /** The link that was made for it. */
  readonly link?: NewLink;
}

/** What a mail says, by the accounts as they are now. Nothing if nobody is to get it. */
async function prepareMail(app: Application, mail: LeasedMail): Promise<PreparedMail | undefined> {
  const { purpose, email, origin, user } = mail;
  const account = await findAccountByAddress(app, email);
  if (account !== undefined)
    return account.active && (user ?? account.id) === account.id ? toAccount(app, mail, account) : undefined;
  if (purpose !== "sign-up") return undefined;
  const link = await issueLink(app, origin, purpose, { email });
  return { content: { kind: purpose, to: email, link: link.url }, link };
}

/** It goes to the stored address, which may differ from one that merely compares equal to it. */
function toAccount(app: Application, mail: LeasedMail, account: Account): Promise<PreparedMail | undefined> {
  const [{ id, purpose, origin }, to] = [mail, account.email];
  return withCredentialsLock(app, account.id, async (transaction): Promise<PreparedMail | undefined> => {
    if (!(await assignMail(transaction, id, account.id))) return undefined;
    const { password, singleSignOn } = await credentialsOf(transaction, account.id);
    // With a password of their own, they would keep their access after the provider had withdrawn it.
    if (purpose !== "invitation" && singleSignOn && !password) {
      return { content: { kind: "has-single-sign-on", to, link: `${origin}/sign-in` } };
    }
    const link = await issueLink(app, origin, purpose === "sign-up" ? "reset" : purpose, account, transaction);
    return { content: { kind: purpose === "sign-up" ? "has-account" : purpose, to, link: link.url }, link };
  });
}
