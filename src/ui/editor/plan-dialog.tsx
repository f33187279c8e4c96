import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import type { PlanView } from "../../protocol/editor.ts";
import { Button } from "../kit/button.tsx";
import type { Fix } from "./language.ts";
import { Modal, Notice, Sentence, Sentences } from "./parts.tsx";
import type { Snapshot, Workbench } from "./workbench.ts";

interface PlanDialogProps {
  readonly workbench: Workbench;
  readonly snapshot: Snapshot;
  readonly plan: PlanView;
}

export function PlanDialog({ workbench, snapshot: { doc, findings, isSaving }, plan }: PlanDialogProps): ReactNode {
  const { steps, losses, obstacles, warnings, consent } = plan;
  const isPossible = obstacles.length === 0;
  const close = (): void => workbench.dismissPlan();
  const fixes =
    findings?.doc === doc ? findings.problems.flatMap((one) => (one.severity === "info" ? one.fixes : [])) : [];

  function fixAndSave({ changes }: Fix): void {
    workbench.apply(doc, changes);
    void workbench.save();
  }

  return (
    <Modal title={isPossible ? "Saving would lose data" : "The stored data does not fit"} onClose={close}>
      <p className="muted">Nothing has been saved or changed yet.</p>
      <Notice tone="red">
        <Sentences texts={[...obstacles, ...losses]} />
      </Notice>
      <div>
        <h3>The plan</h3>
        <Sentences texts={[...steps, ...warnings]} />
      </div>
      <div className="button-row">
        <Button onClick={close}>Keep editing</Button>
        {fixes.map((fix) => (
          <Button
            key={JSON.stringify(fix)}
            variant="primary"
            icon={Wrench}
            disabled={isSaving}
            onClick={() => fixAndSave(fix)}
          >
            <span>
              <Sentence text={fix.title} />
            </span>
          </Button>
        ))}
        {isPossible && (
          <Button variant="danger" disabled={isSaving} onClick={() => void workbench.save(consent)}>
            Save and lose these values
          </Button>
        )}
      </div>
    </Modal>
  );
}
