import type { Problem } from "../../expr/problem.ts";
import type { DocumentCall } from "../../model/call.ts";
import { documentsOf } from "../../model/document-calls.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Grant } from "../../model/permissions.ts";
import { dependsOn, onRecord } from "../encoding/data-flow.ts";
import { and, not, or } from "../logic/term.ts";
import { rowSpan } from "../reporting/finding.ts";
import { code } from "../reporting/wording.ts";
import { contentOf, linksIn } from "../usage/dependencies.ts";
import { soleHolder, someoneWho } from "./holders.ts";
import { isShown } from "./questions.ts";

/** Grants to read a kept document whose holders would find a link in it that is not theirs to have. */
export async function* keptLinks(model: Model): AsyncGenerator<Problem> {
  for (const call of documentsOf(model)) {
    const { keepIn } = call;
    if (keepIn === undefined) continue;
    for (const grant of entityNamed(model, call.entity).grants) {
      if (grant.operation !== "read" || grant.line === 0 || !grant.fields.has(keepIn)) continue;
      for (const link of linksIn(model, call)) {
        if (!(await isNewTo(model, grant, call, link))) continue;
        const [name, file] = [code(link.name), code(keepIn)];
        yield {
          code: "revealing-document",
          message: `${someoneWho(grant.role)} may not read the link ${name}, but finds it in ${file}, which keeps ${code(call.name)}`,
          hint: `They could then act as its guest. Leave the link out of the document or ${file} out of this grant, or let them read ${name}.`,
          span: rowSpan(model, grant.line),
        };
      }
    }
  }
}

const isNewTo = (model: Model, grant: Grant, call: DocumentCall, link: Field): Promise<boolean> =>
  isShown(model, (start) => {
    const entity = entityNamed(model, call.entity);
    const [world, record] = [start.as(soleHolder(model, grant.role).given), start.context.record(entity)];
    const shows = contentOf(call).map((expr) =>
      dependsOn(onRecord(world, expr, record), {
        has: (field) => field === link,
        at: (owner, { name }, id) =>
          not(or(world.rights.can("read", owner, id, name), world.rights.holdsLink(owner, id, name))),
        filters: "none",
      }),
    );
    const condition = and(start.context.signedIn, world.rights.granted(grant, record), or(...shows));
    return { about: { world, entity, record }, condition };
  });
