import { evaluate } from "../../expr/evaluate.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import { itemType } from "../../expr/type.ts";
import type { Value } from "../../expr/value.ts";
import type { Answer, Variables } from "../../expr/world.ts";
import { documentsKeptIn, documentsOf } from "../../model/document-calls.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import { mentionsOf } from "../storage/mentions.ts";
import type { MentionTracer } from "../workspace/mention-tracer.ts";
import { Tracer } from "../workspace/provenance.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { CallContent, DocumentContent } from "./content.ts";

/** The content of the last of these documents that the write under way has called for the record. */
export type CalledDocument = (names: readonly string[], id: number) => Promise<DocumentContent> | undefined;

const LAST_CALL = `
  SELECT idempotency_key, status, content FROM _calls
  WHERE entity = $1 AND record_id = $2 AND name = $3 AND forgotten IS NULL ORDER BY id DESC LIMIT 1`;

/**
 * The world of a mail's `Attach`. A field that a document's call has yet to fill gives a stand-in, so that the mail
 * carries that document itself, and need not wait for the call.
 */
export class PendingFiles extends Tracer {
  /** By their stand-ins. */
  readonly documents = new Map<string, DocumentContent>();
  readonly #workspace: Workspace;
  readonly #tracer: MentionTracer;
  readonly #called: CalledDocument;

  constructor(workspace: Workspace, tracer: MentionTracer, called: CalledDocument) {
    super(workspace, () => {});
    this.#workspace = workspace;
    this.#tracer = tracer;
    this.#called = called;
  }

  override async field(entity: string, id: number, name: string): Promise<Value> {
    const { model } = this.#workspace;
    const { origin, type } = fieldNamed(entityNamed(model, entity), name);
    if (origin.kind === "computed" && itemType(type).kind === "file")
      return evaluate(origin.expr, this, new Map([[THIS, id]]));
    const value = await this.#tracer.field(entity, id, name);
    const names = documentsKeptIn(model, entity, name);
    const pending = (await this.#called(names, id)) ?? (await this.#stored(entity, id, names, value === null));
    if (pending === undefined) return value;
    const standIn = `${entity}#${id}.${name}`;
    this.#tracer.mentions.add(entity, id, name);
    this.documents.set(standIn, pending);
    return standIn;
  }

  override oldField(entity: string, id: number, name: string): Promise<Value> {
    return this.#tracer.oldField(entity, id, name);
  }

  /** The database knows nothing of the stand-ins. */
  override shortcut(expr: Expr, variables: Variables): Answer<Value> | undefined {
    const mayBePending = itemType(expr.type).kind === "file" && documentsOf(this.#workspace.model).length > 0;
    return mayBePending ? undefined : this.#tracer.shortcut(expr, variables);
  }

  /** An earlier write's call. One that has gone wrong counts while the field is empty, so the mail does not go bare. */
  async #stored(entity: string, id: number, names: readonly string[], isEmpty: boolean) {
    const { cache, context, model } = this.#workspace;
    for (const name of names) {
      const [[key, status, json] = []] = await context.connection.query(LAST_CALL, [entity, id, name]);
      if (!(status === "waiting" || (isEmpty && (status === "failed" || status === "parked")))) continue;
      const content = JSON.parse(String(json)) as CallContent;
      if (content.kind !== "document") continue;
      for (const mention of await mentionsOf(context.connection, String(key))) {
        // Loading locks the record, so no `forget` can miss this further copy.
        const shown = model.entities.get(mention.entity);
        if (shown) await cache.find(shown, mention.id);
        for (const field of mention.fields) this.#tracer.mentions.add(mention.entity, mention.id, field);
      }
      return content;
    }
    return undefined;
  }
}
