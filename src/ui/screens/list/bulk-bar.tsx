import { Trash2, X } from "lucide-react";
import { type ReactNode, Suspense, useState } from "react";
import { Link } from "react-router";
import type { JsonObject } from "../../../expr/json.ts";
import type { ActionView, EntityView, StepView } from "../../../protocol/app.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { ActionDialog } from "../../actions/action-provider.tsx";
import { needsDialog, stepsFrom } from "../../actions/action-runner.ts";
import { messageOf } from "../../api/failure.ts";
import { deleteRecord, takeAction } from "../../api/records.ts";
import { Button } from "../../components/button.tsx";
import { ConfirmDialog } from "../../components/confirm-dialog.tsx";
import { Dialog } from "../../components/dialog.tsx";
import { recordPath } from "../../navigation/paths.ts";
import { stateOf, titleOf, useDisplay } from "../../values/value-text.ts";
import { SelectMatching } from "./select-matching.tsx";
import { type BulkReport, useBulk } from "./use-bulk.ts";
import type { List } from "./use-list.ts";
import type { Selection } from "./use-selection.ts";

/** An action that at least one selected record is in a state for. That record's row supplies the questions. */
interface Offer {
  readonly action: ActionView;
  readonly step: StepView;
  readonly record: RecordJson;
}

const offersFor = (entity: EntityView, records: readonly RecordJson[]): Offer[] =>
  entity.actions.flatMap((action) =>
    records
      .flatMap((record) => stepsFrom(action, stateOf(entity, record)).map((step) => ({ action, step, record })))
      .slice(0, 1),
  );

interface BulkBarProps {
  readonly list: List;
  /** How many records the list has. */
  readonly count: number;
  readonly selection: Selection;
}

export function BulkBar({ list, count, selection }: BulkBarProps): ReactNode {
  const { entity } = list;
  const { words, formats } = useDisplay();
  const bulk = useBulk(selection);
  const [asking, setAsking] = useState<Offer | "delete">();
  const { records } = selection;
  const busy = bulk.progress !== undefined;
  const stopAsking = (): void => setAsking(undefined);

  function start(label: string, write: (record: RecordJson) => Promise<unknown>): void {
    stopAsking();
    void bulk.run(label, write);
  }
  const act = ({ action, step }: Offer, values: JsonObject): void =>
    start(step.label, ({ id }) => takeAction(entity, id, action.name, values));

  return (
    <>
      {records.length > 0 && (
        <fieldset className="bulk-bar" aria-label={words.list.bulkActions} disabled={busy}>
          <strong role="status">
            {busy
              ? words.list.bulkDone(bulk.progress, records.length)
              : words.list.selectedOf(formats.count(records.length), formats.count(Math.max(count, records.length)))}
          </strong>
          <SelectMatching list={list} count={count} selection={selection} />
          {offersFor(entity, records).map((offer) => (
            <Button
              key={offer.action.name}
              onClick={() => (needsDialog(offer.step) ? setAsking(offer) : act(offer, {}))}
            >
              {offer.step.label}
            </Button>
          ))}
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
          title={words.list.deleteSelected(records.length)}
          question={words.record.cannotBeUndone}
          confirmLabel={words.common.delete}
          onConfirm={() => start(words.common.delete, ({ id }) => deleteRecord(entity, id))}
          onCancel={stopAsking}
        />
      )}
      {typeof asking === "object" && (
        <Suspense>
          <ActionDialog
            entity={entity}
            {...asking}
            subject={words.list.selected(records.length)}
            several
            save={async (values) => act(asking, values)}
            onClose={stopAsking}
          />
        </Suspense>
      )}
      {bulk.report && <Failures entity={entity} report={bulk.report} onClose={bulk.dismiss} />}
    </>
  );
}

function Failures(props: {
  readonly entity: EntityView;
  readonly report: BulkReport;
  readonly onClose: () => void;
}): ReactNode {
  const display = useDisplay();
  const { app, words } = display;
  const { entity, report } = props;
  return (
    <Dialog
      title={`${report.label}: ${words.list.bulkDone(report.total - report.failures.length, report.total)}`}
      onClose={props.onClose}
    >
      <div className="stack">
        <p className="muted">{words.list.bulkFailed(report.failures.length)}</p>
        <ul className="bulk-failures">
          {report.failures.map(({ record, error }) => (
            <li key={record.id}>
              <Link className="link" to={recordPath(app, entity, record.id)}>
                {titleOf(display, entity, record)}
              </Link>
              <p>{messageOf(error, words)}</p>
            </li>
          ))}
        </ul>
        <div className="dialog-buttons">
          <Button data-autofocus onClick={props.onClose}>
            {words.common.ok}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
