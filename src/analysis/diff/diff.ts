import { isDeepStrictEqual } from "node:util";
import type { Model } from "../../model/model.ts";
import { startFunctions } from "../../model/own-functions.ts";
import type { Replayer } from "../scenarios/search.ts";
import { accessChanges } from "./access.ts";
import type { AccessChange } from "./access-change.ts";
import { dataChanges, valueChanges } from "./data.ts";
import { disclosures } from "./disclosures.ts";
import { Equivalence } from "./equivalence.ts";
import { lostInvariants } from "./invariants.ts";
import { linkGains } from "./links.ts";
import { newOutcomes } from "./new-outcomes.ts";
import { onceActions } from "./once-actions.ts";
import { weakenedPromises } from "./promises.ts";
import { weakenedSafeguards } from "./safeguards.ts";
import { delayedExpiries } from "./timers.ts";
import { Versions } from "./versions.ts";
import { workflowChanges } from "./workflow.ts";

/** What changes from one version of a specification to the next. Texts are sentences, with names in backticks. */
export interface Difference {
  readonly data: readonly string[];
  readonly workflow: readonly string[];
  readonly access: readonly AccessChange[];
  readonly promises: readonly string[];
}

/**
 * `unmoved` is the new version with the old values of its constants. Data and workflow are compared with that,
 * so that a changed constant is told once and not at each use. Access takes the real values.
 */
export async function diff(
  before: Model,
  after: Model,
  unmoved: Model = after,
  replayer?: Replayer,
): Promise<Difference> {
  await Promise.all([...new Set([before, after, unmoved])].map(startFunctions));
  const versions = new Versions({ old: before, new: after });
  const equivalence = new Equivalence(versions);
  const rights = await accessChanges(versions);
  const gains = [
    ...linkGains(versions),
    ...(await newOutcomes(equivalence)),
    ...(await onceActions(equivalence)),
    ...(await delayedExpiries(equivalence)),
    ...(await disclosures(equivalence)),
    ...(await weakenedSafeguards(equivalence)),
  ];
  const rightsThat = (change: AccessChange["change"]): AccessChange[] => rights.filter((one) => one.change === change);
  const written = unmoved === after ? equivalence : new Equivalence(new Versions({ old: before, new: unmoved }));
  const data = [...(await dataChanges(written)), ...valueChanges(versions.models)];
  const workflow = await workflowChanges(written);
  const behavesAlike =
    [rights, gains, data, workflow].every(({ length }) => length === 0) &&
    isDeepStrictEqual(before.options, after.options);
  const promises = [
    ...(await weakenedPromises(equivalence)),
    ...(await lostInvariants(equivalence, { replayer, behavesAlike })),
  ];
  return {
    data,
    workflow,
    access: [...rightsThat("gains"), ...gains, ...promises, ...rightsThat("loses")],
    promises: promises.map(({ summary }) => `${summary}.`),
  };
}
