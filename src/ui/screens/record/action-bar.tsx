import { useMutation } from "@tanstack/react-query";
import { Ellipsis, Info, type LucideIcon, Pencil, Printer, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import type { EntityView } from "../../../protocol/app.ts";
import type { RecordJson, Verdict, Why } from "../../../protocol/wire.ts";
import { useActionRunner } from "../../actions/action-runner.ts";
import { refreshData } from "../../api/queries.ts";
import { deleteRecord } from "../../api/records.ts";
import { Button, ButtonLink } from "../../components/button.tsx";
import { ConfirmDialog } from "../../components/confirm-dialog.tsx";
import { MenuItem, Popover } from "../../components/popover.tsx";
import { useToast } from "../../components/toasts.tsx";
import { toneOfState } from "../../components/tone.ts";
import { editPath } from "../../navigation/paths.ts";
import { titleOf } from "../../values/value-text.ts";
import { useWords } from "../../words/use-words.ts";
import { type Offer, offersOn } from "./offers.ts";

interface ActionsProps {
  readonly entity: EntityView;
  readonly record: RecordJson;
  readonly why: Why;
}

type ActionBarProps = ActionsProps & { readonly pathAfterDelete: string };

const reasonId = ({ action }: Offer): string => `reason-${action.name}`;

export function ActionBar(props: ActionBarProps): ReactNode {
  const { entity, record, why } = props;
  const words = useWords();
  const run = useActionRunner();
  const acting = useMutation({ mutationFn: ({ action }: Offer) => run({ entity, record, action }) });
  const offers = offersOn(entity, record, why);
  // The eye is drawn to the first step forward, never to calling something off.
  const primary = offers.find(
    ({ allowed, to }) => allowed && to !== undefined && !["grey", "red"].includes(toneOfState(entity, to)),
  );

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
      {why.operations.update.allowed && (
        <ButtonLink icon={Pencil} to={editPath(entity, record.id)}>
          {words.common.edit}
        </ButtonLink>
      )}
      <MoreMenu {...props} />
    </div>
  );
}

/** In plain sight, since a tooltip reaches neither fingers nor keyboards. */
export function UnavailableActions({ entity, record, why }: ActionsProps): ReactNode {
  const unavailable = offersOn(entity, record, why).filter(({ allowed }) => !allowed);
  if (unavailable.length === 0) return null;
  return (
    <ul className="reasons screen-only">
      {unavailable.map((offer) => (
        <li key={offer.action.name}>
          <Info aria-hidden />
          <span>
            <strong>{offer.label}:</strong> <span id={reasonId(offer)}>{offer.reason}</span>
          </span>
        </li>
      ))}
    </ul>
  );
}

function MoreMenu({ entity, record, why, pathAfterDelete }: ActionBarProps): ReactNode {
  const words = useWords();
  const navigate = useNavigate();
  const toast = useToast();
  const [confirming, setConfirming] = useState(false);
  const title = titleOf(entity, record);
  const deletion = useMutation({
    mutationFn: () => deleteRecord(entity, record.id),
    async onSuccess() {
      await navigate(pathAfterDelete, { replace: true, flushSync: true });
      toast(words.record.deleted(title));
      await refreshData();
    },
  });
  const { update, delete: remove } = why.operations;

  return (
    <>
      <Popover button={{ icon: Ellipsis, "aria-label": words.record.more }}>
        {(close) => (
          <>
            <MenuItem
              icon={Printer}
              onClick={() => {
                close();
                window.print();
              }}
            >
              {words.record.print}
            </MenuItem>
            {entity.may.update && !update.allowed && (
              <Unavailable icon={Pencil} label={words.common.edit} verdict={update} />
            )}
            {entity.may.delete && !remove.allowed && (
              <Unavailable icon={Trash2} label={words.common.delete} verdict={remove} />
            )}
            {remove.allowed && (
              <MenuItem icon={Trash2} danger onClick={() => setConfirming(true)}>
                {words.common.delete}
              </MenuItem>
            )}
          </>
        )}
      </Popover>
      {confirming && (
        <ConfirmDialog
          title={words.record.deleteTitle(title)}
          question={words.record.cannotBeUndone}
          confirmLabel={words.common.delete}
          pending={deletion.isPending}
          error={deletion.error}
          onConfirm={() => deletion.mutate()}
          onCancel={() => {
            setConfirming(false);
            deletion.reset();
          }}
        />
      )}
    </>
  );
}

function Unavailable({
  icon,
  label,
  verdict,
}: {
  readonly icon: LucideIcon;
  readonly label: string;
  readonly verdict: Verdict;
}): ReactNode {
  return (
    <MenuItem icon={icon} aria-disabled>
      <span className="muted">
        {label}
        <small>{verdict.message}</small>
      </span>
    </MenuItem>
  );
}
