import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { USER } from "../../../expr/tree.ts";
import type { EntityView } from "../../../protocol/app.ts";
import { newRecordPath } from "../../data/paths.ts";
import { ButtonLink } from "../../kit/button.tsx";
import { useWords } from "../../words/use-words.ts";

interface NewRecordLinkProps {
  readonly entity: EntityView;
  readonly primary?: boolean;
}

/** Users are made on the page of accounts, which also gives them a password. */
export function NewRecordLink({ entity, primary }: NewRecordLinkProps): ReactNode {
  const words = useWords();
  if (!entity.may.create || entity.name === USER) return null;
  return (
    <ButtonLink variant={primary ? "primary" : "secondary"} icon={Plus} to={newRecordPath(entity)}>
      {words.common.newRecord({ entity: entity.label })}
    </ButtonLink>
  );
}

/** Parts are added on their parent's page, and users on the page of accounts. */
export const isCreatedAlone = (entity: EntityView): boolean =>
  entity.may.create && entity.name !== USER && !entity.fields.some((field) => field.parent);
