/** An item of `GET /api/calls`. Secrets appear as their names. */
export interface LoggedCall {
  readonly id: number;
  readonly name: string;
  readonly kind: "http" | "email" | "notify" | "code";
  /** `skipped` had no recipients. `parked` has ended, but the effects of its outcome were refused. */
  readonly status: "waiting" | "skipped" | "succeeded" | "failed" | "parked";
  readonly error: string | null;
  readonly at: string;
  readonly attempts: number;
  /** When a waiting call that has gone wrong is tried again. */
  readonly retry_at: string | null;
  /** As the specification names it. */
  readonly entity: string | null;
  readonly record: number | null;
  /** Addresses, or the method and URL. */
  readonly to: readonly string[];
  /** The users whom a notification or mail is for. */
  readonly users: readonly number[];
  readonly subject: string | null;
  readonly body: string | null;
}

/** An item of `GET /api/timers`. */
export interface LoggedTimer {
  readonly id: number;
  readonly entity: string;
  readonly record: number;
  readonly action: string;
  readonly due_at: string;
  readonly status: "waiting" | "parked";
  readonly error: string | null;
}

export { labelOf as callLabel } from "../model/label.ts";
