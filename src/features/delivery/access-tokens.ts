import { once } from "node:events";
import type { Application } from "../../engine/context/application.ts";
import type { Attempt, OutgoingRequest, Transport } from "../../engine/context/ports.ts";
import { escaped, forPrograms, type Landing } from "../../engine/outbox/content.ts";
import { fill } from "../../engine/outbox/template.ts";
import { type Input, type InputObject, isInputObject } from "../../expr/json.ts";
import { worldOf } from "../../expr/world.ts";
import { HOUR_MS } from "../../expr/zone.ts";
import { msg } from "../../messages/message.ts";
import type { ClientCredentials } from "../../model/call.ts";
import type { Template } from "../../model/template.ts";
import { FORM_TYPE, formEncoded } from "./form-encoding.ts";

/** A token is given up this long before its end, or halfway there, so that it does not expire on its way. */
const MARGIN_MS = 30_000;
const USUAL_LIFE_MS = HOUR_MS;

/** With these, a provider says that it does not know the client, perhaps only because it looks in the other place. */
const UNKNOWN_CLIENT: ReadonlySet<number | undefined> = new Set([400, 401, 403]);

interface Client {
  readonly url: string;
  readonly id: string;
  readonly secret: string;
  readonly scope: string;
}

interface Token {
  readonly text: string;
  readonly usableUntil: number;
}

type Grant = Token | Attempt;

interface Session {
  token?: Token;
  asking?: Promise<Grant>;
  /** This provider has taken the credentials in the body, and not as Basic authentication. */
  inBody: boolean;
}

/** Signs requests in by OAuth's client credentials grant (RFC 6749, section 4.4). Tokens stay in this object. */
export class AccessTokens {
  readonly #app: Application;
  readonly #sessions = new Map<string, Session>();

  constructor(app: Application) {
    this.#app = app;
  }

  /** `http`, with a token on each request. A 401 says that nothing was done, so a kept token is then replaced once. */
  signedIn(http: Transport<OutgoingRequest>, credentials: ClientCredentials): Transport<OutgoingRequest> {
    return async (request, signal) => {
      const client = await this.#clientOf(credentials);
      const key = JSON.stringify(client);
      const session = this.#sessions.get(key) ?? { inBody: false };
      this.#sessions.set(key, session);

      const sendWith = async (grant: Grant): Promise<Attempt> => {
        if ("result" in grant) return grant;
        const headers = { ...request.headers, authorization: `Bearer ${grant.text}` };
        const attempt = await http({ ...request, headers }, signal);
        if (isUnauthorized(attempt) && session.token === grant) session.token = undefined;
        return { ...attempt, credentials: [grant.text] };
      };
      const kept = this.#usable(session);
      const first = kept && (await sendWith(kept));
      if (first && !isUnauthorized(first)) return first;
      const attempt = await sendWith(this.#usable(session) ?? (await this.#renew(http, client, session, signal)));
      return { ...attempt, credentials: [...(first?.credentials ?? []), ...(attempt.credentials ?? [])] };
    };
  }

  #usable({ token }: Session): Token | undefined {
    return token && token.usableUntil > this.#app.clock.now() ? token : undefined;
  }

  /** Calls that need a token at the same moment share one request, but each keeps its own time-out. */
  #renew(http: Transport<OutgoingRequest>, client: Client, session: Session, signal: AbortSignal): Promise<Grant> {
    const late = noToken({ result: "interrupted", reason: msg("call.tokenLate") });
    if (signal.aborted) return Promise.resolve(late);
    session.asking ??= this.#ask(http, client, session, signal).finally(() => {
      session.asking = undefined;
    });
    return Promise.race([session.asking, once(signal, "abort").then(() => late)]);
  }

  async #ask(http: Transport<OutgoingRequest>, client: Client, session: Session, signal: AbortSignal): Promise<Grant> {
    const askedAt = this.#app.clock.now();
    let attempt = await http(tokenRequest(client, session.inBody), signal);
    if (attempt.result !== "answered" && UNKNOWN_CLIENT.has(attempt.status)) {
      const other = await http(tokenRequest(client, !session.inBody), signal);
      if (other.result === "answered") [attempt, session.inBody] = [other, !session.inBody];
    }
    if (attempt.result !== "answered") return { ...noToken(attempt), credentials: [basicCredentials(client)] };
    session.token = tokenIn(attempt.reply, askedAt);
    // Such a reply may hold a token under another name, so none of it is kept.
    return session.token ?? noToken({ result: "interrupted", reason: msg("call.noTokenGiven") });
  }

  async #clientOf({ tokenUrl, clientId, secret, scope }: ClientCredentials): Promise<Client> {
    const { settings, model } = this.#app;
    const world = worldOf({ timeZone: model.options.timeZone, setting: (name) => settings.get(name) || null });
    const textOf = async (template: Template, landing: Landing = "verbatim"): Promise<string> => {
      const pieces = (await fill(template, world, new Map())).map((part, position) => {
        if (part.kind === "text") return part.text;
        const text =
          part.kind === "value"
            ? forPrograms(part.type, part.value, model.options)
            : part.kind === "setting" && settings.get(part.name);
        // A constant that starts a URL is its scheme and host.
        return escaped(text || "", position === 0 ? "verbatim" : landing);
      });
      return pieces.join("");
    };
    return {
      url: await textOf(tokenUrl, "url"),
      id: await textOf(clientId),
      secret: settings.get(secret) ?? "",
      scope: await textOf(scope),
    };
  }
}

const isUnauthorized = (attempt: Attempt): boolean => attempt.result !== "answered" && attempt.status === 401;

/** The call itself has not left, whatever became of the request for its token, and waits for the cause to be mended. */
const noToken = ({ reason, reply, notBeforeMs }: Exclude<Attempt, { result: "answered" }>): Attempt => ({
  result: "interrupted",
  reason: msg("call.noToken", { cause: reason }),
  reply,
  notBeforeMs,
});

const basicCredentials = ({ id, secret }: Client): string => btoa(`${escaped(id, "url")}:${escaped(secret, "url")}`);

function tokenRequest(client: Client, inBody: boolean): OutgoingRequest {
  const { url, id, secret, scope } = client;
  const headers = { "user-agent": "Ninefold", accept: "application/json", "content-type": FORM_TYPE };
  const grant = { grant_type: "client_credentials", scope: scope || null };
  return {
    method: "POST",
    url,
    headers: inBody ? headers : { ...headers, authorization: `Basic ${basicCredentials(client)}` },
    body: formEncoded(inBody ? { ...grant, client_id: id, client_secret: secret } : grant),
  };
}

function tokenIn(reply: string | undefined, askedAt: number): Token | undefined {
  let json: Input;
  try {
    json = JSON.parse(reply ?? "");
  } catch {
    return undefined;
  }
  const { access_token: text, expires_in: seconds }: InputObject = isInputObject(json) ? json : {};
  if (typeof text !== "string" || !/^[ -~]+$/.test(text)) return undefined;
  // Some providers give the number as text.
  const life = Number(seconds ?? Number.NaN) >= 0 ? Number(seconds) * 1000 : USUAL_LIFE_MS;
  return { text, usableUntil: askedAt + life - Math.min(MARGIN_MS, life / 2) };
}
