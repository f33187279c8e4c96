import { FunctionFailed } from "../../expr/invocation.ts";
import { InvalidValue } from "../../expr/value.ts";
import { formatMessage } from "../../messages/format.ts";
import { type Message, msg, sentences } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import { BUILT_IN_STATUS, type BuiltInCode } from "../../model/errors.ts";
import { DatabaseBusy, QueryTimeout } from "./ports.ts";
import { PrintFailed, PrintTooLarge } from "./printer.ts";

export interface Fault {
  readonly code: string;
  readonly status: number;
  readonly message: Message;
  /** A field's name; within a nested part, its path: `lines.0.amount`. */
  readonly field?: string;
  /** In a batch, the position of the write that is to blame. */
  readonly request?: number;
  /** The message is the specification's own, so section 8 has nothing more to say about it. */
  readonly worded?: boolean;
}

/** The answer to a request that cannot be carried out. Nothing in it is hidden from its caller. */
export class Refused extends Error {
  /** There is at least one. The first gives the answer its code and status. */
  readonly faults: readonly Fault[];

  constructor(faults: readonly Fault[]) {
    super();
    this.faults = faults;
  }

  /** Its faults, one after another. */
  get reason(): Message {
    return sentences(this.faults.map(({ message }) => message));
  }

  /** In English, for logs. */
  override get message(): string {
    return formatMessage(this.reason);
  }
}

export const fault = (code: BuiltInCode, message: Message, field?: string): Fault => ({
  code,
  status: BUILT_IN_STATUS[code],
  message,
  field,
});

export const refused = (code: BuiltInCode, message: Message, field?: string): Refused =>
  new Refused([fault(code, message, field)]);

/** What to tell the caller about an exception, or nothing if it is a bug in Ninefold. */
export function asRefusal(error: unknown): Refused | undefined {
  if (error instanceof Refused) return error;
  if (error instanceof FunctionFailed) return refused("FUNCTION_FAILED", error.reason);
  if (error instanceof InvalidValue || error instanceof PrintFailed) return refused("INVALID_VALUE", error.reason);
  if (error instanceof QueryTimeout || error instanceof PrintTooLarge) return refused("TOO_LARGE", error.reason);
  if (error instanceof DatabaseBusy) return refused("BUSY", error.reason);
  return undefined;
}

export const notFound = (entity: Entity): Fault => fault("NOT_FOUND", msg("write.notFound", { entity }));

export function refuseAny(faults: readonly Fault[]): void {
  if (faults.length > 0) throw new Refused(faults);
}
