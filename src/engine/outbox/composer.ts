import { evaluate } from "../../expr/evaluate.ts";
import { type Expr, THIS, USER } from "../../expr/tree.ts";
import { isLinkType } from "../../expr/type.ts";
import { itemsOf, type Value } from "../../expr/value.ts";
import { valueToJson } from "../../expr/value-types.ts";
import type { Variables, World } from "../../expr/world.ts";
import type { DocumentCall, OutgoingCall, PathStep, Sent } from "../../model/call.ts";
import type { DocumentLayout } from "../../model/document.ts";
import { type Language, settingsIn, templateIn } from "../../model/language.ts";
import { append, entityNamed, recordRoute } from "../../model/lookup.ts";
import type { Template } from "../../model/template.ts";
import { describeFiles } from "../storage/file-description.ts";
import { MentionTracer } from "../workspace/mention-tracer.ts";
import type { Entry } from "../workspace/record-cache.ts";
import type { Workspace } from "../workspace/workspace.ts";
import {
  type CallContent,
  type DocumentContent,
  escaped,
  forPrograms,
  type Gap,
  type Landing,
  type MailWording,
  type OpenText,
} from "./content.ts";
import { composeDocument } from "./document.ts";
import { PendingFiles } from "./pending-files.ts";
import { findRecipients } from "./recipients.ts";
import { type Filled, fill, forPeople, type Writer } from "./template.ts";

type Subject = Pick<Entry, "entity" | "id">;

interface ComposerOptions {
  /** Where values come from, if not from the workspace with the application's authority. */
  readonly world?: World;
  /** Of these documents, one that the write under way has called for the record. */
  readonly called?: (names: readonly string[], id: number) => DocumentCall | undefined;
}

/** Works out what one call about one record says. */
export class Composer {
  /** Notes whose values the content shows. */
  readonly tracer: MentionTracer;
  readonly #workspace: Workspace;
  readonly #entry: Subject | undefined;
  readonly #world: World;
  readonly #called: ComposerOptions["called"];
  readonly #variables: Variables;

  constructor(workspace: Workspace, entry: Subject | undefined, { world, called }: ComposerOptions = {}) {
    this.tracer = new MentionTracer(workspace);
    this.#world = world ?? this.tracer;
    this.#called = called;
    this.#workspace = workspace;
    this.#entry = entry;
    this.#variables = new Map(entry ? [[THIS, entry.id]] : []);
  }

  async content(call: OutgoingCall): Promise<CallContent> {
    switch (call.kind) {
      case "http": {
        const headers = [];
        for (const { name, value } of call.headers) headers.push({ name, value: await this.#text(value, "header") });
        const body = call.sends.length > 0 ? await this.json(call.sends) : undefined;
        return {
          kind: "http",
          method: call.method,
          url: await this.#text(call.url, "url"),
          headers,
          body,
          sendsAs: call.sendsAs,
        };
      }
      case "email":
        return this.#mail(call);
      case "notify":
        return this.#notification(call);
      case "code":
        return { kind: "code", body: await this.json(call.sends) };
      case "document":
        // What is stored is a copy of the file that the field will hold, so forgetting that field erases it.
        if (this.#entry && call.keepIn) this.tracer.mentions.add(this.#entry.entity.name, this.#entry.id, call.keepIn);
        return this.document(call);
    }
  }

  json(entries: readonly Sent[], variables: Variables = this.#variables): Promise<OpenText> {
    return this.#object(entries, variables);
  }

  /** One that is kept is a stored value, and so is in the specification's own language. */
  async document(layout: DocumentLayout, language = this.#ownLanguage): Promise<DocumentContent> {
    const content = await composeDocument(layout, {
      context: this.#workspace.context,
      fill: (template, onRound) => fill(templateIn(language, template), this.#world, this.#variables, onRound),
      write: (parts, landing, write) => this.#written(parts, landing, write, language),
    });
    return language === this.#ownLanguage ? content : { ...content, language: language.tag };
  }

  get #ownLanguage(): Language {
    return this.#workspace.model.languages[0];
  }

  async #mail(call: Extract<OutgoingCall, { kind: "email" }>): Promise<CallContent> {
    const { files, pending } = await this.#attachments(call.attach);
    const found = await findRecipients(this.#workspace, call.to, (expr) => this.#value(expr));
    const readers = new Map(found.addresses);
    for (const [user, language] of found.users)
      readers.set(String(await this.tracer.field(USER, user, "email")), language);

    const wordingIn = async (language: Language): Promise<MailWording> => {
      const documents = [...pending];
      for (const layout of call.documents) documents.push(await this.document(layout, language));
      return {
        subject: await this.#prose(call.subject, "line", language),
        body: await this.#prose(call.body, "verbatim", language),
        documents: documents.length > 0 ? documents : undefined,
      };
    };
    const [[first], ...others] = byLanguage(readers, this.#ownLanguage);
    const translations = [];
    for (const [language, addresses] of others) translations.push({ addresses, ...(await wordingIn(language)) });
    return {
      kind: "email",
      users: [...found.users.keys()],
      addresses: [...readers.keys()],
      files,
      ...(await wordingIn(first)),
      translations: translations.length > 0 ? translations : undefined,
    };
  }

  async #notification(call: Extract<OutgoingCall, { kind: "notify" }>): Promise<CallContent> {
    const found = await findRecipients(this.#workspace, call.to, (expr) => this.#value(expr));
    const [[first], ...others] = byLanguage(found.users, this.#ownLanguage);
    const translations = [];
    for (const [language, users] of others)
      translations.push({ users, subject: await this.#prose(call.subject, "line", language) });
    return {
      kind: "notify",
      users: [...found.users.keys()],
      subject: await this.#prose(call.subject, "line", first),
      page: this.#entry && this.#page(),
      translations: translations.length > 0 ? translations : undefined,
    };
  }

  async #attachments(exprs: readonly Expr[]) {
    const workspace = this.#workspace;
    const pending = new PendingFiles(workspace, this.tracer, (names, id) => {
      const call = this.#called?.(names, id);
      const entry = call && { entity: entityNamed(workspace.model, call.entity), id };
      return call && new Composer(workspace, entry, { world: this.tracer }).document(call);
    });
    const ids = new Set<string>();
    for (const expr of exprs)
      for (const id of itemsOf(await evaluate(expr, pending, this.#variables))) ids.add(String(id));
    const documents = [...ids].flatMap((id) => pending.documents.get(id) ?? []);
    return { files: [...ids].filter((id) => !pending.documents.has(id)), pending: documents };
  }

  #value(expr: Expr, variables: Variables = this.#variables): Promise<Value> {
    return evaluate(expr, this.#world, variables);
  }

  async #text(template: Template, landing: Landing, variables = this.#variables): Promise<OpenText> {
    return this.#written(await fill(template, this.#world, variables), landing, forPrograms, this.#ownLanguage);
  }

  async #prose(template: Template, landing: Landing, language: Language): Promise<OpenText> {
    const parts = await fill(templateIn(language, template), this.#world, this.#variables);
    return this.#written(parts, landing, forPeople, language);
  }

  #written(parts: readonly Filled[], landing: Landing, write: Writer, language: Language): OpenText {
    const workspace = this.#workspace;
    const settings = settingsIn(language, workspace.model.options);
    return parts.map((part, position): string | Gap => {
      // A constant that starts a URL is its scheme and host. The compiler lets nothing of a record stand there.
      const here = landing === "url" && position === 0 ? "verbatim" : landing;
      switch (part.kind) {
        case "text":
          return landing === "json" ? escaped(part.text, landing) : part.text;
        case "value":
          if (isLinkType(part.type) && part.value !== null) return { link: String(part.value), landing };
          return escaped(write(part.type, part.value, settings), here);
        case "setting":
          return part.secret ? { secret: part.name, landing: here } : escaped(workspace.setting(part.name) ?? "", here);
        default:
          return { page: this.#page(), landing };
      }
    });
  }

  #page(): string {
    if (this.#entry === undefined) return "/";
    const { entity, id } = this.#entry;
    return encodeURI(recordRoute(this.#workspace.model, entity).replace(":id", String(id)));
  }

  /** Entries that share the start of their path make one nested object, or an array if positions follow. */
  async #object(entries: readonly Sent[], variables: Variables, depth = 0): Promise<OpenText> {
    const groups = new Map<PathStep | undefined, Sent[]>();
    for (const entry of entries) append(groups, entry.path[depth], entry);
    const isArray = typeof entries[0]?.path[depth] === "number";
    const members: OpenText[] = [];
    for (const [name, group] of groups) {
      const leaf = group.find(({ path }) => path.length === depth + 1);
      const value = leaf ? await this.#member(leaf, variables) : await this.#object(group, variables, depth + 1);
      members.push(isArray ? value : [`${JSON.stringify(name)}:`, ...value]);
    }
    return isArray ? bracketed("[", members, "]") : bracketed("{", members, "}");
  }

  async #member(sent: Sent, variables: Variables): Promise<OpenText> {
    if (sent.kind === "list") {
      const items: OpenText[] = [];
      for (const item of itemsOf(await this.#value(sent.items, variables))) {
        items.push(await this.#object(sent.entries, new Map(variables).set(sent.variable, item)));
      }
      return bracketed("[", items, "]");
    }
    if (sent.kind === "text") return ['"', ...(await this.#text(sent.text, "json", variables)), '"'];
    const { expr } = sent;
    if (expr.kind === "setting" && expr.secret) return ['"', { secret: expr.name, landing: "json" }, '"'];
    const value = await this.#value(expr, variables);
    if (isLinkType(expr.type) && value !== null) return ['"', { link: String(value), landing: "json" }, '"'];
    if (expr.type.kind !== "file" || typeof value !== "string") return [JSON.stringify(valueToJson(expr.type, value))];
    return [JSON.stringify((await describeFiles(this.#workspace.context, [value])).get(value) ?? null)];
  }
}

/** The readers of each language. There is always one, so that a call without recipients still shows what it says. */
function byLanguage<Reader>(
  readers: ReadonlyMap<Reader, Language>,
  own: Language,
): [[Language, Reader[]], ...[Language, Reader[]][]] {
  const groups = new Map<Language, Reader[]>();
  for (const [reader, language] of readers) append(groups, language, reader);
  const [first = [own, []], ...others] = groups;
  return [first, ...others];
}

/** Neighbouring pieces of text are joined, so that a body without gaps is stored as one string. */
function bracketed(open: string, items: readonly OpenText[], close: string): OpenText {
  const pieces = [open, ...items.flatMap((item, position) => (position > 0 ? [",", ...item] : item)), close];
  const joined: (string | Gap)[] = [];
  for (const piece of pieces) {
    const last = joined.at(-1);
    if (typeof piece === "string" && typeof last === "string") joined[joined.length - 1] = last + piece;
    else joined.push(piece);
  }
  return joined;
}
