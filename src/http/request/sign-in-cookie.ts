import type { FastifyReply, FastifyRequest } from "fastify";
import type { Application } from "../../engine/context/application.ts";
import { digestOf } from "../../features/accounts/tokens.ts";

/** Carries a browser's token, its state during single sign-on or its language, out of the reach of scripts. */
export class SignInCookie {
  readonly #name: string;
  readonly #attributes: string;

  /** Browsers share cookies among the ports of a host, so the name comes from the database, as instances agree on it. */
  constructor(app: Application, publicUrl: URL | undefined, purpose?: "sso" | "language") {
    const secure = publicUrl?.protocol === "https:";
    const database = digestOf("cookie", Buffer.from(app.sealingKey).toString("hex")).slice(0, 10);
    // With the prefix, browsers let no sibling domain set this cookie.
    this.#name = `${secure ? "__Host-" : ""}ninefold_${purpose ? `${purpose}_` : ""}${database}`;
    this.#attributes = `Path=/; HttpOnly; SameSite=Lax${secure ? "; Secure" : ""}`;
  }

  read(request: FastifyRequest): string | undefined {
    const start = `${this.#name}=`;
    const pairs = request.headers.cookie?.split(";").map((pair) => pair.trim());
    return pairs?.find((pair) => pair.startsWith(start))?.slice(start.length) || undefined;
  }

  set(reply: FastifyReply, token: string, lastsMs: number): void {
    reply.header("set-cookie", `${this.#name}=${token}; Max-Age=${Math.ceil(lastsMs / 1000)}; ${this.#attributes}`);
  }

  clear(reply: FastifyReply): void {
    this.set(reply, "", 0);
  }
}
