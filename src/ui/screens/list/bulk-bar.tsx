import { Pencil, Trash2, X } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import type { JsonObject } from "../../../expr/json.ts";
import type { ActionView, EntityView, StepView } from "../../../protocol/app.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { deleteRecord, listFirst, takeAction } from "../../data/records.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { namingFields, stateOf } from "../../fields/values/value-text.ts";
import { Button } from "../../kit/button.tsx";
import { ConfirmDialog } from "../../kit/dialog.tsx";
import { useToastedWrite } from "../../kit/toasts.tsx";
import { ActionDialog } from "../actions/action-provider.tsx";
import { needsDialog, stepsFrom } from "../actions/action-runner.ts";
import { type BulkJob, useBulkRunner } from "./bulk-job.ts";
import type { List } from "./use-list.ts";
import type { Selection } from "./use-selection.ts";

const PrintSelection = lazy(() => import("../documents/print-selection.tsx"));
const BulkEditDialog = lazy(() => import("../editing/bulk-edit-dialog.tsx"));

/** An action that at least one selected record is in a state for. That record's row supplies the questions. */
interface Offer {
  readonly action: ActionView;
  readonly step: StepView;
  readonly record: RecordJson;
}

/** Where an action's rows differ, one that asks goes first, so that no record is spared its question. */
const offersFor = (entity: EntityView, records: readonly RecordJson[]): Offer[] =>
  entity.actions.flatMap((action) => {
    const offers = records.flatMap((record) =>
      stepsFrom(action, stateOf(entity, record)).map((step) => ({ action, step, record })),
    );
    return offers.find(({ step }) => needsDialog(step)) ?? offers.slice(0, 1);
  });

interface BulkBarProps {
  readonly list: List;
  /** How many records the list has. Until it `isCounted`, it may have more. */
  readonly count: number;
  readonly isCounted: boolean;
  readonly selection: Selection;
}

export function BulkBar({ list, count, isCounted, selection }: BulkBarProps): ReactNode {
  const { entity } = list;
  const { words, formats } = useDisplay();
  const bulk = useBulkRunner();
  const [asking, setAsking] = useState<Offer | "delete" | "edit">();
  const { records } = selection;
  const stopAsking = (): void => setAsking(undefined);

  function start(label: string, write: BulkJob["write"], onEnd?: BulkJob["onEnd"]): void {
    bulk.start({
      label,
      entity,
      records,
      write,
      onEnd(report) {
        selection.set(report.done, false);
        onEnd?.(report);
      },
    });
  }

  /** What was typed stays in its dialog until one record has taken it, so that an answer that all refuse can be mended. */
  const run = (label: string, write: BulkJob["write"], isTyped = true): Promise<void> =>
    new Promise((taken, refused) => {
      if (!isTyped) taken();
      start(
        label,
        (record, idempotencyKey) => write(record, idempotencyKey).then(() => taken()),
        ({ done, failures }) => (done.length > 0 ? stopAsking() : refused(failures[0]?.error)),
      );
    });

  const act = ({ action, step }: Offer, values: JsonObject): Promise<void> =>
    run(
      step.label,
      ({ id }, idempotencyKey) => takeAction(entity, id, action.name, values, { idempotencyKey }),
      step.asks.length > 0,
    );

  // An upload belongs to one record.
  const settable = entity.fields.filter(({ updatable, via, type }) => updatable && !via && type.kind !== "file");

  return (
    <>
      {records.length > 0 && !bulk.busy && (
        <fieldset className="bulk-bar raised row" aria-label={words.list.bulkActions}>
          <strong role="status">
            {isCounted
              ? words.list.selectedOf({
                  count: formats.count(records.length),
                  all: formats.count(Math.max(count, records.length)),
                })
              : words.list.selected({ count: records.length })}
          </strong>
          <SelectMatching list={list} count={count} isCounted={isCounted} selection={selection} />
          {offersFor(entity, records).map((offer) => (
            <Button
              key={offer.action.name}
              onClick={() => (needsDialog(offer.step) ? setAsking(offer) : void act(offer, {}))}
            >
              {offer.step.label}
            </Button>
          ))}
          <Suspense>
            {entity.documents.length > 0 && <PrintSelection entity={entity} records={records} sort={list.query.sort} />}
          </Suspense>
          {settable.length > 0 && (
            <Button icon={Pencil} onClick={() => setAsking("edit")}>
              {words.common.edit}
            </Button>
          )}
          {entity.may.delete && (
            <Button icon={Trash2} onClick={() => setAsking("delete")}>
              {words.common.delete}
            </Button>
          )}
          <Button variant="quiet" icon={X} aria-label={words.list.clearSelection} onClick={selection.clear} />
        </fieldset>
      )}
      {asking === "delete" && (
        <ConfirmDialog
          title={words.list.deleteSelected({ count: records.length })}
          question={words.record.cannotBeUndone}
          confirmLabel={words.common.delete}
          onConfirm={() =>
            start(words.common.delete, ({ id }, idempotencyKey) => deleteRecord(entity, id, { idempotencyKey }))
          }
          onClose={stopAsking}
        />
      )}
      {asking === "edit" && (
        <Suspense>
          <BulkEditDialog entity={entity} fields={settable} records={records} run={run} onClose={stopAsking} />
        </Suspense>
      )}
      {typeof asking === "object" && (
        <Suspense>
          <ActionDialog
            entity={entity}
            {...asking}
            subject={words.list.selected({ count: records.length })}
            several
            save={(values) => act(asking, values)}
            onClose={stopAsking}
          />
        </Suspense>
      )}
    </>
  );
}

/** A bulk action is a request for each record, so this is about as many as anyone will wait for. */
const MOST_SELECTED = 1000;
const NAMES_ONLY = { expand: [], actions: false, editable: false };

/** Extends the selection to all that the list has, whether or not they are loaded. */
function SelectMatching({ list: { entity, query }, count, isCounted, selection }: BulkBarProps): ReactNode {
  const { app, words, formats } = useDisplay();
  const reach = Math.min(count, MOST_SELECTED);
  const extension = useToastedWrite(async () => {
    const { items } = await listFirst(app, entity, { ...query, ...NAMES_ONLY, fields: namingFields(entity) }, reach);
    selection.set(items, true);
  });
  if (selection.records.length >= reach) return null;
  return (
    <Button
      variant="quiet"
      aria-disabled={extension.isPending}
      onClick={() => extension.isPending || extension.mutate()}
    >
      {(reach < count || !isCounted ? words.list.selectFirst : words.list.selectMatching)({
        count: formats.count(reach),
      })}
    </Button>
  );
}
