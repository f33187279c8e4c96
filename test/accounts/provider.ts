import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";
import { vi } from "vitest";
import { cleanUpLater } from "../support/databases.ts";

export interface Claims {
  readonly sub: string;
  readonly email?: string;
  readonly email_verified?: boolean;
  readonly name?: string;
  readonly groups?: string[];
}

const CLIENT = { client_id: "club", client_secret: "a secret: with + and %" };
const SIGNING_KEY = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
const LOGIN_PAGE = `<!doctype html><title>Provider</title><link rel="icon" href="data:,"><a href="?done">Log in</a>`;

/** An OpenID provider at `localhost`, which to a browser is another site than 127.0.0.1. `person` is who logs in. */
export async function identityProvider() {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  cleanUpLater(() => new Promise((resolve) => server.close(resolve).closeAllConnections()));
  const issuer = `http://localhost:${(server.address() as AddressInfo).port}`;

  const handle = {
    issuer,
    person: { sub: "nobody" } as Claims,
    environment: { OIDC_ISSUER: issuer, OIDC_CLIENT_ID: CLIENT.client_id, OIDC_CLIENT_SECRET: CLIENT.client_secret },
    /** It answers nothing until it knows where the application is. */
    serve(origin: string): void {
      // It warns each time that it keeps its state in memory.
      const warn = vi.spyOn(console, "warn").mockImplementation(() => undefined);
      const provider = new Provider(issuer, {
        clients: [{ ...CLIENT, redirect_uris: [`${origin}/api/auth/sso/callback`] }],
        jwks: { keys: [SIGNING_KEY] },
        cookies: { keys: ["for tests"] },
        claims: { email: ["email", "email_verified"], profile: ["name", "groups"] },
        features: { devInteractions: { enabled: false } },
        pkce: { required: () => true },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        findAccount: (_context, accountId) => ({ accountId, claims: () => ({ ...handle.person }) }),
      });
      warn.mockRestore();
      const answer = provider.callback();
      server.on("request", async (request, response) => {
        if (!request.url?.startsWith("/interaction/")) return answer(request, response);
        if (!request.url.endsWith("?done"))
          return response.writeHead(200, { "content-type": "text/html" }).end(LOGIN_PAGE);
        const accountId = handle.person.sub;
        const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
        grant.addOIDCScope("openid email profile");
        return provider.interactionFinished(request, response, {
          login: { accountId },
          consent: { grantId: await grant.save() },
        });
      });
    },
  };
  return handle;
}

export const cookiesIn = (setCookie: readonly string[] = []): string =>
  setCookie.map((cookie) => cookie.split(";")[0]).join("; ");

/** Does at the provider what a browser would, and gives the URL that it is sent back to. */
export async function logInAt(authorizationUrl: string): Promise<URL> {
  let url = new URL(authorizationUrl);
  const { origin } = url;
  const cookies: string[] = [];
  while (url.origin === origin) {
    if (url.pathname.startsWith("/interaction/")) url.search = "done";
    const response = await fetch(url, { redirect: "manual", headers: { cookie: cookiesIn(cookies) } });
    const location = response.headers.get("location");
    if (location === null) throw new Error(`The provider answered ${response.status}: ${await response.text()}`);
    cookies.push(...response.headers.getSetCookie());
    url = new URL(location, url);
  }
  return url;
}
