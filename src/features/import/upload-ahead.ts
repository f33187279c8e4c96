import { preload } from "../../engine/workspace/preload.ts";
import type { WriteTransaction } from "../../engine/write/write-transaction.ts";
import { textFormatOf } from "../../expr/text-format.ts";
import type { Entity } from "../../model/entity.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { Submission } from "./row-reader.ts";

export const ROWS_AHEAD = 100;

/**
 * Fetches the ids of some new rows and the records that they point to. Each row is still checked by itself, but need
 * not wait for a round trip to begin.
 */
export async function fetchAhead(tx: WriteTransaction, entity: Entity, rows: readonly Submission[]): Promise<void> {
  const { workspace, transaction } = tx;
  if (transaction.send === undefined || rows.length === 0) return;
  const reaches = [...entity.fields.values()]
    .filter(({ type }) => type.kind === "record" && isSmall(entityNamed(workspace.model, type.entity)))
    .map(({ name }) => ({ steps: [{ kind: "forward", entity: entity.name, field: name } as const] }));
  await preload(
    workspace,
    entity,
    rows.map(({ values }) => values),
    reaches,
  );
  await tx.drawIds(entity, rows.length);
}

/** Large records would be forgotten again before their rows come. */
const isSmall = ({ fields }: Entity): boolean => ![...fields.values()].some((field) => textFormatOf(field).long);
