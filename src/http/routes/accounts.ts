import { DAY_MS } from "../../expr/zone.ts";
import type { SignedIn } from "../../protocol/wire.ts";
import * as accounts from "../../service/operations/accounts.ts";
import * as credentials from "../../service/operations/credentials.ts";
import * as language from "../../service/operations/language.ts";
import * as signIns from "../../service/operations/sign-in.ts";
import { languageCookie } from "../request/language.ts";
import { type Exchange, route } from "../request/route.ts";

const CHOICE_LASTS_MS = 365 * DAY_MS;

export function setCookie({ token, user, lastsMs }: signIns.Session, { reply, cookie }: Exchange): SignedIn {
  cookie.set(reply, token, lastsMs);
  return { token, user };
}

/** An account's choice stays out of the browser, where it would hold for the next person too. */
function keepInBrowser(tag: string | null, { app, origin, reply, signIn }: Exchange): void {
  const cookie = languageCookie(app, new URL(origin));
  if (tag === null) cookie.clear(reply);
  else if (signIn === undefined) cookie.set(reply, tag, CHOICE_LASTS_MS);
}

const BEFORE_SIGN_IN = { signsIn: true };
const SIGNS_IN = { signsIn: true, respond: setCookie };

/** OpenAPI has what a program needs in order to get in. The ways in that take a browser are left to the interface. */
export const accountRoutes = [
  route("POST /api/auth/sign-in", signIns.signIn, {
    ...SIGNS_IN,
    openApi: {
      id: "signIn",
      summary: "Sign in",
      answer: "Send the token as `Authorization: Bearer TOKEN`.",
      codes: ["FORBIDDEN"],
    },
  }),
  route("POST /api/auth/second-step", signIns.secondStep, SIGNS_IN),
  route("POST /api/auth/demo", signIns.signInToDemo, SIGNS_IN),
  route("POST /api/auth/sign-out", signIns.signOut, {
    respond: (_result, { signIn, cookie, reply }) => signIn && cookie.clear(reply),
    openApi: { id: "signOut", summary: "Sign out", answer: "The token is no longer valid.", codes: ["FORBIDDEN"] },
  }),
  route("GET /api/auth/me", signIns.readAccount, {
    openApi: { id: "readAccount", summary: "Say who is signed in", answer: "The caller's account." },
  }),
  route("PUT /api/auth/language", language.choose, { respond: keepInBrowser }),

  route("POST /api/auth/setup/fields", accounts.readSetupFields, BEFORE_SIGN_IN),
  route("POST /api/auth/setup", accounts.setUp, SIGNS_IN),
  route("POST /api/auth/reset", accounts.mailResetLink, BEFORE_SIGN_IN),
  route("POST /api/auth/sign-up", accounts.mailSignUpLink, BEFORE_SIGN_IN),
  route("POST /api/auth/link", accounts.describeLink, BEFORE_SIGN_IN),
  route("POST /api/auth/welcome", accounts.followLink, SIGNS_IN),
  route("GET /api/accounts/fields", accounts.readAccountFields),
  route("POST /api/accounts", accounts.addAccount, { status: 201 }),
  route("GET /api/accounts/activity", accounts.readActivity),
  route("POST /api/accounts/:id/invitation", accounts.sendInvitation),

  route("PUT /api/accounts/:id/password", credentials.setPassword, {
    openApi: {
      id: "setPassword",
      summary: "Set a password",
      answer: "That user's other sign-ins have ended.",
      codes: ["FORBIDDEN", "NOT_FOUND", "REQUIRED", "INVALID_VALUE"],
    },
  }),
  route("GET /api/auth/tokens", credentials.listTokens, {
    openApi: {
      id: "listTokens",
      summary: "List one's API tokens",
      answer: "Without their secrets.",
      codes: ["FORBIDDEN"],
    },
  }),
  route("POST /api/auth/tokens", credentials.createToken, {
    status: 201,
    openApi: {
      id: "createToken",
      summary: "Create an API token",
      description: "It acts as its owner, except that it cannot manage credentials.",
      answer: "`token` is shown only now.",
      codes: ["FORBIDDEN", "REQUIRED", "INVALID_VALUE"],
    },
  }),
  route("DELETE /api/auth/tokens/:id", credentials.revokeToken, {
    openApi: {
      id: "revokeToken",
      summary: "Revoke an API token",
      answer: "It is no longer valid.",
      codes: ["FORBIDDEN", "NOT_FOUND"],
    },
  }),
  route("GET /api/auth/devices", credentials.listDevices),
  route("DELETE /api/auth/devices", credentials.signOutOtherDevices),
  route("DELETE /api/auth/devices/:id", credentials.signOutDevice),
  route("POST /api/auth/totp", credentials.beginTotp),
  route("POST /api/auth/totp/on", credentials.turnTotpOn),
  route("POST /api/auth/totp/recovery-codes", credentials.replaceRecoveryCodes),
  route("POST /api/auth/totp/off", credentials.turnTotpOff),
  route("GET /api/accounts/:id/credentials", credentials.readCredentials),
  route("DELETE /api/accounts/:id/totp", credentials.removeTotp),
  route("DELETE /api/accounts/:id/sso", credentials.removeSingleSignOn),
];
