import { done, idInPath, json, jsonBody, type Operation, ok } from "./operation.ts";
import { BOOLEAN, described, ID, INSTANT, listOf, objectOf, orNull, type Schema, TEXT } from "./schema.ts";
import { shared } from "./shared-schemas.ts";
import type { Surface } from "./surface.ts";

/** What a program needs in order to get in. The ways in that take a browser are left to the interface. */
export const accountOperations = ({ signedIn }: Surface): Operation[] => [
  SIGN_IN,
  ...(signedIn ? [...OWN, ...TOKENS] : []),
];

const PASSWORD: Schema = { type: "string", format: "password" };

const SIGN_IN: Operation = {
  id: "signIn",
  method: "POST",
  path: "/api/auth/sign-in",
  tag: "accounts",
  summary: "Sign in",
  token: "ignored",
  body: jsonBody(
    objectOf(
      { email: TEXT, password: PASSWORD },
      { code: described(TEXT, "From an authenticator app, or a recovery code, if the account has a second factor.") },
    ),
  ),
  answer: ok("Send the token as `Authorization: Bearer TOKEN`.", objectOf({ token: TEXT, user: shared("Account") })),
  codes: ["FORBIDDEN"],
};

const OWN: readonly Operation[] = [
  {
    id: "signOut",
    method: "POST",
    path: "/api/auth/sign-out",
    tag: "accounts",
    summary: "Sign out",
    answer: done("The token is no longer valid."),
    codes: ["FORBIDDEN"],
  },
  {
    id: "readAccount",
    method: "GET",
    path: "/api/auth/me",
    tag: "accounts",
    summary: "Say who is signed in",
    answer: ok("The caller's account.", shared("Account")),
  },
  {
    id: "setPassword",
    method: "PUT",
    path: "/api/accounts/{id}/password",
    tag: "accounts",
    summary: "Set a password",
    parameters: [idInPath(ID)],
    body: jsonBody(
      objectOf(
        { password: { ...PASSWORD, minLength: 8, maxLength: 256 } },
        { current: described(PASSWORD, "An Admin may leave it out.") },
      ),
    ),
    answer: done("That user's other sign-ins have ended."),
    codes: ["FORBIDDEN", "NOT_FOUND", "REQUIRED", "INVALID_VALUE"],
  },
];

const TOKEN = {
  id: TEXT,
  name: orNull(TEXT),
  created_at: INSTANT,
  used_at: orNull(INSTANT),
  expires_at: orNull(INSTANT),
  current: BOOLEAN,
};

const TOKENS: readonly Operation[] = [
  {
    id: "listTokens",
    method: "GET",
    path: "/api/auth/tokens",
    tag: "accounts",
    summary: "List one's API tokens",
    answer: ok("Without their secrets.", objectOf({ items: listOf(objectOf(TOKEN)) })),
    codes: ["FORBIDDEN"],
  },
  {
    id: "createToken",
    method: "POST",
    path: "/api/auth/tokens",
    tag: "accounts",
    summary: "Create an API token",
    description: "It acts as its owner, except that it cannot manage credentials.",
    body: jsonBody(
      objectOf(
        { name: TEXT },
        {
          days: { type: "integer", minimum: 1, description: "Without it, the token lasts until it is revoked." },
          password: described(PASSWORD, "Needed unless the caller has just signed in."),
        },
      ),
    ),
    answer: {
      status: 201,
      description: "`token` is shown only now.",
      content: json(objectOf({ ...TOKEN, token: TEXT })),
    },
    codes: ["FORBIDDEN", "REQUIRED", "INVALID_VALUE"],
  },
  {
    id: "revokeToken",
    method: "DELETE",
    path: "/api/auth/tokens/{id}",
    tag: "accounts",
    summary: "Revoke an API token",
    parameters: [idInPath(TEXT)],
    answer: done("It is no longer valid."),
    codes: ["FORBIDDEN", "NOT_FOUND"],
  },
];
