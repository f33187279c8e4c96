import { Check, Contrast } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Allowance, Right, SpecificationView } from "../../../../protocol/specification.ts";
import { useApp } from "../../../data/app-context.ts";
import { Dialog } from "../../../kit/dialog.tsx";
import { Facts } from "../../../kit/facts.tsx";
import { useWords } from "../../../words/use-words.ts";
import { Scroller } from "./scroller.tsx";

interface Asked {
  readonly title: string;
  readonly allowances: readonly Allowance[];
}

const isUnconditional = ({ where, fields }: Allowance): boolean => where === undefined && fields === undefined;

export function RightsTable({ specification }: { readonly specification: SpecificationView }): ReactNode {
  const words = useWords().admin.specification;
  const { entities, application, roles } = specification;
  const own = { name: "", label: useApp().name, rights: application };
  const [asked, setAsked] = useState<Asked>();
  const labelOf = ({ to }: Right): string => ("operation" in to ? words.operations[to.operation] : to.label);
  return (
    <div className="stack spec-rights">
      <p className="muted">{words.rightsHint}</p>
      <Scroller>
        <table className="spec-table" aria-label={words.parts.rights}>
          <thead>
            <tr>
              <td />
              {roles.map(({ name, label }) => (
                <th key={name} scope="col">
                  {label}
                </th>
              ))}
            </tr>
          </thead>
          {[...entities, ...(application.length > 0 ? [own] : [])].map((entity) => (
            <tbody key={entity.name}>
              <tr className="spec-rights-entity">
                <th scope="rowgroup">{entity.label}</th>
                <td colSpan={roles.length} />
              </tr>
              {entity.rights.map((right) => (
                <tr key={JSON.stringify(right.to)}>
                  <th scope="row">{labelOf(right)}</th>
                  {roles.map((role, index) => {
                    const allowances = right.byRole[index] ?? [];
                    const title = `${entity.label} · ${labelOf(right)} · ${role.label}`;
                    return (
                      <td key={role.name}>
                        <Mark allowances={allowances} onOpen={() => setAsked({ title, allowances })} />
                      </td>
                    );
                  })}
                </tr>
              ))}
            </tbody>
          ))}
        </table>
      </Scroller>
      {asked && (
        <Dialog title={asked.title} onClose={() => setAsked(undefined)}>
          <ul className="spec-allowances">
            {asked.allowances.map((allowance) => (
              <AllowanceItem key={JSON.stringify(allowance)} allowance={allowance} />
            ))}
          </ul>
        </Dialog>
      )}
    </div>
  );
}

function Mark({ allowances, onOpen }: Pick<Asked, "allowances"> & { readonly onOpen: () => void }): ReactNode {
  const words = useWords().admin.specification;
  if (allowances.length === 0) {
    return (
      <span className="no-value">
        <span className="visually-hidden">{words.no}</span>
      </span>
    );
  }
  const always = allowances.some(isUnconditional);
  return (
    <button type="button" className="badge spec-mark" data-tone={always ? "green" : "blue"} onClick={onOpen}>
      {always ? <Check aria-hidden /> : <Contrast aria-hidden />}
      {always ? words.yes : words.partly}
    </button>
  );
}

function AllowanceItem({ allowance }: { readonly allowance: Allowance }): ReactNode {
  const words = useWords().admin.specification;
  const { role, line, states, where, fields } = allowance;
  return (
    <li>
      <p>
        <strong>{words.asRole({ role })}</strong>
        <span className="muted">{line > 0 ? words.line({ line }) : words.builtIn}</span>
      </p>
      <Facts
        facts={[
          [words.states, states?.join(", ")],
          [words.where, where === undefined ? words.always : <code key="where">{where}</code>],
          [words.fields, fields?.join(", ")],
        ]}
      />
    </li>
  );
}
