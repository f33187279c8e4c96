import { EDITOR_PATH } from "../../protocol/editor.ts";

const OFFLINE = "The server cannot be reached. What you type is kept in this browser until it is back.";
const SIGNED_OUT = "You are no longer signed in as an Admin. Sign in beside this text, which is kept meanwhile.";

/** A `GET`, or with a body a `POST`. Throws an error whose message is for the author. */
export async function ask<Answer>(path: string, body?: object): Promise<Answer> {
  const isFile = body instanceof Blob;
  const sending = body && {
    method: "POST",
    headers: { "Content-Type": isFile ? "application/octet-stream" : "application/json" },
    body: isFile ? body : JSON.stringify(body),
  };
  const response = await fetch(`${EDITOR_PATH}/api/${path}`, sending).catch(() => undefined);
  if (response === undefined) throw new Error(OFFLINE);
  // For anyone else these routes do not exist, and an unknown path gives the application's page.
  const isOurs = response.status !== 404 && response.headers.get("Content-Type")?.includes("json");
  if (!isOurs) throw new Error(SIGNED_OUT);
  const answer = await response.json();
  if (response.ok) return answer;
  throw new Error(answer.detail);
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
