import type { Application } from "../../engine/context/application.ts";
import type { Attempt, Mail, OutgoingRequest, Transports } from "../../engine/context/ports.ts";
import { asRefusal } from "../../engine/context/refusal.ts";
import type { CallContent, OpenText } from "../../engine/outbox/content.ts";
import { closed } from "../../engine/outbox/gaps.ts";
import { redactedExcerpt } from "../../engine/outbox/redaction.ts";
import { msg } from "../../messages/message.ts";
import type { OutgoingCall } from "../../model/call.ts";
import { renderToKeep } from "../documents/keeping.ts";
import type { AccessTokens } from "./access-tokens.ts";
import { attachmentsOf } from "./attachments.ts";
import { FORM_TYPE, formEncoded } from "./form-encoding.ts";
import { mailHtml } from "./mail-html.ts";
import { isLasting } from "./outcome.ts";
import { pendingAddresses, sendAll } from "./recipients.ts";
import { webhookSignature } from "./signatures.ts";
import type { StoredCall } from "./stored-calls.ts";

export interface DeliveryOptions {
  readonly transports: Transports;
  /** Where people reach the application, without a closing slash. */
  readonly publicUrl: string;
}

type ContentOf<Kind extends CallContent["kind"]> = Extract<CallContent, { kind: Kind }>;

/** Makes one attempt at a call. Only here are its secrets filled in, and they go nowhere but to the transport. */
export class CallSender {
  readonly #app: Application;
  readonly #options: DeliveryOptions;
  readonly #tokens: AccessTokens;
  readonly #stored: StoredCall;

  constructor(app: Application, options: DeliveryOptions, tokens: AccessTokens, stored: StoredCall) {
    this.#app = app;
    this.#options = options;
    this.#tokens = tokens;
    this.#stored = stored;
  }

  /** The reason of a fault is fit to store. A reply is not. */
  async attempt(call: OutgoingCall, signal: AbortSignal): Promise<Attempt> {
    const attempt = await this.#send(call, signal).catch((error: unknown) => unprinted(error, signal));
    if (attempt === undefined) return { result: "failed", reason: msg("call.otherKind") };
    // Own code may quote what it was given when it throws.
    if (attempt.result === "answered" || call.kind !== "code") return attempt;
    const params = Object.entries(attempt.reason.params).map(([name, param]) => [
      name,
      typeof param === "string" ? redactedExcerpt(this.#app, param) : param,
    ]);
    return { ...attempt, reason: { ...attempt.reason, params: Object.fromEntries(params) } };
  }

  async #send(call: OutgoingCall, signal: AbortSignal): Promise<Attempt | undefined> {
    const { content, key } = this.#stored;
    const { http, email, code } = this.#options.transports;
    switch (content.kind) {
      case "http": {
        if (call.kind !== "http" || http === undefined) return undefined;
        const send = call.signIn ? this.#tokens.signedIn(http, call.signIn) : http;
        return send(this.#request(content, call.signedWith), signal);
      }
      case "email": {
        const to = pendingAddresses(content.addresses, this.#stored.recipients);
        if (to.length === 0) return { result: "answered" };
        return email && sendAll(email, await this.#mails(content, to, signal), signal);
      }
      case "code": {
        if (call.kind !== "code") return undefined;
        const { module, exported } = call;
        return code?.({ module, exported, argument: this.#closed(content.body), idempotencyKey: key }, signal);
      }
      case "document": {
        if (call.kind !== "document") return undefined;
        const reply = await renderToKeep(this.#app, content, { publicUrl: this.#options.publicUrl, signal });
        return { result: "answered", reply: JSON.stringify(reply) };
      }
      case "notify":
        // Its notifications are stored with its outcome.
        return { result: "answered" };
    }
  }

  #request(content: ContentOf<"http">, signedWith: string | undefined): OutgoingRequest {
    const { key } = this.#stored;
    const json = content.body && this.#closed(content.body);
    const isForm = content.sendsAs === "form";
    const body = json && isForm ? formEncoded(JSON.parse(json)) : json;
    const headers = {
      "user-agent": "Ninefold",
      accept: "application/json",
      ...(body === undefined ? {} : { "content-type": isForm ? FORM_TYPE : "application/json" }),
      ...Object.fromEntries(content.headers.map(({ name, value }) => [name.toLowerCase(), this.#closed(value)])),
      "idempotency-key": key,
      "webhook-id": key,
      ...(signedWith === undefined ? {} : webhookSignature(this.#secret(signedWith), key, body ?? "")),
    };
    return { method: content.method, url: this.#closed(content.url), headers, body };
  }

  /** One for each language. All are made before any is sent, since a document may fail. */
  async #mails(content: ContentOf<"email">, to: readonly string[], signal: AbortSignal): Promise<Mail[]> {
    const { key } = this.#stored;
    const { translations = [], ...first } = content;
    const rest = new Set(to);
    const mails: Mail[] = [];
    for (const [at, { addresses, subject, body, documents }] of translations.entries()) {
      const readers = addresses.filter((address) => rest.delete(address));
      const translated = { ...first, subject, body, documents };
      if (readers.length > 0) mails.push(await this.#mail(`${key}.${at + 1}`, translated, readers, signal));
    }
    return rest.size === 0 ? mails : [await this.#mail(key, first, [...rest], signal), ...mails];
  }

  async #mail(id: string, content: ContentOf<"email">, to: readonly string[], signal: AbortSignal): Promise<Mail> {
    const { subject, body } = content;
    const attachments = [];
    for (const { load } of await attachmentsOf(this.#app, content)) {
      attachments.push(await load({ publicUrl: this.#options.publicUrl, signal }));
    }
    return {
      id,
      to,
      subject: this.#closed(subject),
      text: this.#closed(body),
      html: mailHtml(body.map((piece) => (typeof piece === "string" ? piece : { link: this.#closed([piece]) }))),
      attachments,
    };
  }

  #closed(text: OpenText): string {
    return closed(this.#app, this.#options.publicUrl, text);
  }

  #secret(name: string): string {
    return this.#app.settings.get(name) ?? "";
  }
}

/** Nothing has left the process if a document could not be made. */
function unprinted(error: unknown, signal: AbortSignal): Attempt {
  if (signal.aborted) return { result: "interrupted", reason: msg("document.stopped") };
  const refusal = asRefusal(error);
  if (refusal === undefined) throw error;
  const reason = msg("document.unmade", { cause: refusal.reason });
  return { result: isLasting(refusal) ? "failed" : "interrupted", reason };
}
