import type { InputObject } from "../../expr/json.ts";
import type { Field } from "../../model/field.ts";
import type { Grant } from "../../model/permissions.ts";
import type { Policy } from "../../plan/policies.ts";
import type { WritePlan } from "../../plan/write-plan.ts";
import { type Fault, refuseAny } from "../context/refusal.ts";
import type { Entry, Values } from "../workspace/record-cache.ts";
import type { Choice, FirstRow } from "./actions.ts";
import type { ExpectedVersion } from "./command.ts";
import type { Submission } from "./input.ts";
import type { Parent } from "./parts.ts";
import type { ChangeOperation } from "./permission.ts";
import { type Frame, type Place, placed, TOP_FRAME, type WriteTransaction } from "./write-transaction.ts";

/** What a write starts from. A caller gives `input`, and the application gives `values`. */
export interface WriteRequest {
  readonly policy: Policy;
  /** The record, where it is at hand. */
  readonly entry?: Entry;
  /** Otherwise the record to find, or for an import the id of the new one. */
  readonly id?: number;
  readonly version?: ExpectedVersion;
  readonly input?: InputObject;
  readonly values?: Values;
  /** The row that an effect or a timer has chosen. */
  readonly choice?: Choice;
  readonly parent?: Parent;
  /** The fields that are neither required nor checked as references, since whoever asks sees to that. */
  readonly unchecked?: readonly string[];
  /** If it is given, missing values are gathered here, to be refused together with wrong references. */
  readonly faults?: Fault[];
  readonly place?: Place;
  readonly frame?: Frame;
}

const NO_VALUES: Values = new Map();

const NO_SUBMISSION: Submission = { given: new Map(), parts: [] };

/** One record on its way through a plan: what each step leaves for the next. */
export class RecordWrite {
  readonly tx: WriteTransaction;
  readonly plan: WritePlan;
  readonly request: WriteRequest;
  readonly frame: Frame;
  submission = NO_SUBMISSION;
  /** The fields that the caller sets. */
  fields: readonly Field[] = [];
  values: Values;
  /** The record's values before they were assigned. */
  previous: Values | undefined;
  /** The caller's grants that may still let the write through. */
  grants: readonly Grant[] = [];
  /** Asked for early, so that it shares a round trip with the look-ups of the input. */
  newId: Promise<number> | undefined;
  firstRow: FirstRow | undefined;
  choice: Choice | undefined;
  #entry: Entry | undefined;

  constructor(tx: WriteTransaction, plan: WritePlan, request: WriteRequest) {
    this.tx = tx;
    this.plan = plan;
    this.request = request;
    this.frame = request.frame ?? TOP_FRAME;
    this.choice = request.choice;
    this.values = request.choice?.stored ?? request.values ?? NO_VALUES;
    this.#entry = request.entry;
  }

  get entry(): Entry {
    if (this.#entry === undefined) throw new Error("A step needs the record before it has been found or drafted");
    return this.#entry;
  }

  set entry(entry: Entry) {
    this.#entry = entry;
  }

  /** For the steps that only a `create`, an `update` and a `delete` have. */
  get operation(): ChangeOperation {
    return this.plan.action as ChangeOperation;
  }

  /** Ends the write if there are any faults, unless they are being gathered. */
  refuseIncomplete(faults: readonly Fault[]): void {
    if (this.request.faults) this.request.faults.push(...faults);
    else if (this.tx.tolerated) this.tx.tolerated.push(...faults.map((one) => placed(one, this.request.place)));
    else refuseAny(faults);
  }
}
