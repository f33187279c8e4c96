import { pino } from "pino";
import type { Model } from "../model/model.ts";
import type { Clock, Log } from "../runtime/ports.ts";

export const systemClock: Clock = { now: () => Date.now() };

/** JSON lines on standard error, written at once so that none is lost at exit. */
export const standardErrorLog = (): Log =>
  pino(
    { base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    process.stderr,
  );

/** The values of the `env` and `secret` constants. A variable that is set to nothing counts as not set. */
export function readSettings(model: Model): { settings: Map<string, string>; missing: string[] } {
  const settings = new Map<string, string>();
  const missing: string[] = [];
  for (const { name, value, fallback } of model.constants.values()) {
    if (value.kind !== "setting") continue;
    const text = process.env[name] || fallback;
    if (text === undefined) missing.push(name);
    else settings.set(name, text);
  }
  return { settings, missing };
}
