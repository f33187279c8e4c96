import { useMutation } from "@tanstack/react-query";
import { Ban, Ellipsis, Info, type LucideIcon, Pencil, Printer, Trash2 } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import type { EntityView } from "../../../protocol/app.ts";
import type { RecordJson, Why } from "../../../protocol/wire.ts";
import { useIsPublic } from "../../data/app-context.ts";
import { editPath } from "../../data/paths.ts";
import { refreshData, withRefreshHeld } from "../../data/queries.ts";
import { deleteRecord } from "../../data/records.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { titleOf } from "../../fields/values/value-text.ts";
import { Button, ButtonLink } from "../../kit/button.tsx";
import { ConfirmDialog } from "../../kit/dialog.tsx";
import { Menu, MenuItem } from "../../kit/menu.tsx";
import { toast } from "../../kit/toasts.tsx";
import { toneOfState } from "../../kit/tone.ts";
import { useActionRunner } from "../actions/action-runner.ts";
import { type Offer, offersOn } from "./offers.ts";

const RecordDocuments = lazy(() => import("../documents/record-documents.tsx"));

interface ActionsProps {
  readonly entity: EntityView;
  readonly record: RecordJson;
  readonly why: Why;
}

type ActionBarProps = ActionsProps & {
  /** Leaves the page, once its record is gone or out of reach. */
  readonly leave: () => void;
};

const reasonId = ({ action }: Offer): string => `reason-${action.name}`;

/** The eye is drawn to the first step forward. An end without a colour may as well be calling something off. */
function stepForward(entity: EntityView, offers: readonly Offer[]): Offer | undefined {
  const isSetback = (to: string): boolean =>
    entity.states.some(
      ({ name, colour }, index) => name === to && (colour ? ["grey", "red"].includes(colour) : index === 0),
    );
  const first = offers.find(({ allowed, to }) => allowed && to !== undefined && !isSetback(to));
  return first?.to !== undefined && toneOfState(entity, first.to) !== "grey" ? first : undefined;
}

export function ActionBar(props: ActionBarProps): ReactNode {
  const { entity, record, why, leave } = props;
  const { words } = useDisplay();
  const run = useActionRunner();
  const isPublic = useIsPublic();
  const [followsAction, setFollowsAction] = useState(false);
  const acting = useMutation({
    mutationFn: ({ action }: Offer) => run({ entity, record, action, followsAction, onOutOfReach: leave }),
    onSuccess: (taken) => taken && setFollowsAction(true),
  });
  const offers = offersOn(entity, record, why).filter(({ foreign }) => !foreign);
  const primary = stepForward(entity, offers);

  return (
    <div className="row">
      {offers.map((offer) => (
        <Button
          key={offer.action.name}
          variant={offer === primary ? "primary" : "secondary"}
          aria-disabled={!offer.allowed || acting.isPending}
          aria-describedby={offer.allowed ? undefined : reasonId(offer)}
          onClick={() => offer.allowed && !acting.isPending && acting.mutate(offer)}
        >
          {offer.label}
        </Button>
      ))}
      <Suspense>{entity.documents.length > 0 && <RecordDocuments entity={entity} id={record.id} />}</Suspense>
      {why.operations.update.allowed && (
        <ButtonLink data-edit icon={Pencil} to={editPath(entity, record.id)}>
          {words.common.edit}
        </ButtonLink>
      )}
      {(!isPublic || why.operations.delete.allowed) && <MoreMenu {...props} />}
    </div>
  );
}

/** In plain sight, since a tooltip reaches neither fingers nor keyboards. */
export function UnavailableActions({ entity, record, why }: ActionsProps): ReactNode {
  const unavailable = offersOn(entity, record, why).filter(({ allowed, foreign }) => !allowed && !foreign);
  if (unavailable.length === 0) return null;
  return (
    <ul className="reasons screen-only">
      {unavailable.map((offer) => (
        <li key={offer.action.name}>
          <Info aria-hidden />
          <span>
            {!offer.reason?.startsWith(`“${offer.label}”`) && <strong>{offer.label}: </strong>}
            <span id={reasonId(offer)}>{offer.reason}</span>
          </span>
        </li>
      ))}
    </ul>
  );
}

function MoreMenu({ entity, record, why, leave }: ActionBarProps): ReactNode {
  const display = useDisplay();
  const { words } = display;
  const [confirming, setConfirming] = useState(false);
  const title = titleOf(display, entity, record);

  async function deleteIt(): Promise<void> {
    await withRefreshHeld(entity, record.id, () => deleteRecord(entity, record.id).then(leave));
    toast(words.record.deleted({ title }));
    await refreshData();
  }

  const { update, delete: remove } = why.operations;

  return (
    <>
      <Menu button={{ icon: Ellipsis, "aria-label": words.record.more }}>
        <MenuItem icon={Printer} onClick={() => window.print()}>
          {words.record.print}
        </MenuItem>
        {offersOn(entity, record, why)
          .filter(({ foreign }) => foreign)
          .map(({ action, label, reason }) => (
            <Unavailable key={action.name} icon={Ban} label={label} reason={reason} />
          ))}
        {entity.may.update && !update.allowed && (
          <Unavailable icon={Pencil} label={words.common.edit} reason={update.message} />
        )}
        {entity.may.delete && !remove.allowed && (
          <Unavailable icon={Trash2} label={words.common.delete} reason={remove.message} />
        )}
        {remove.allowed && (
          <MenuItem icon={Trash2} danger onClick={() => setConfirming(true)}>
            {words.common.delete}
          </MenuItem>
        )}
      </Menu>
      {confirming && (
        <ConfirmDialog
          title={words.record.deleteTitle({ title })}
          question={words.record.cannotBeUndone}
          confirmLabel={words.common.delete}
          onConfirm={deleteIt}
          onClose={() => setConfirming(false)}
        />
      )}
    </>
  );
}

interface UnavailableProps {
  readonly icon: LucideIcon;
  readonly label: string;
  readonly reason: string | undefined;
}

function Unavailable({ icon, label, reason }: UnavailableProps): ReactNode {
  return (
    <MenuItem icon={icon} disabled>
      <span className="muted">
        {label} <small>{reason}</small>
      </span>
    </MenuItem>
  );
}
