import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import type { FastifyReply } from "fastify";
import { sendBuiltAsset } from "../http/static-files.ts";

const pagePath = (): string => createRequire(import.meta.url).resolve("#dist/editor/index.html");

/** CodeMirror writes a style sheet of its own, which the nonce lets in. */
export async function sendEditorPage(reply: FastifyReply): Promise<void> {
  const nonce = randomBytes(16).toString("base64");
  const page = await readFile(pagePath(), "utf8");
  const policy = `${reply.getHeader("content-security-policy")};style-src 'self' 'nonce-${nonce}'`;
  reply.type("text/html; charset=utf-8").headers({ "content-security-policy": policy, "cache-control": "no-store" });
  reply.send(page.replace("NONCE", nonce));
}

export const sendEditorAsset = (reply: FastifyReply, name: string): Promise<boolean> =>
  sendBuiltAsset(reply, name, "private, no-cache", dirname(pagePath()));
