import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The headless shell comes first: it builds no window around a page, and so opens one in a third of the time. */
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];

export function findChromium() {
  const directories = (process.env.PATH ?? "").split(delimiter);
  const candidates = NAMES.flatMap((name) => directories.map((directory) => join(directory, name)));
  return process.env.CHROMIUM_PATH ?? candidates.find((candidate) => existsSync(candidate));
}

export function chromiumPath() {
  const path = findChromium();
  if (path === undefined) throw new Error("This needs Chromium on PATH, or its path in CHROMIUM_PATH.");
  return path;
}
