import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import type { FastifyReply, FastifyRequest } from "fastify";
import * as z from "zod/mini";
import type { SectionName } from "../authoring/outline.ts";
import { sampleFor } from "../authoring/samples.ts";
import { SECTIONS } from "../compiler/markdown/layouts.ts";
import { DatabaseUnusable, type Log } from "../engine/context/ports.ts";
import { type Source, sourceOf } from "../features/import/formats/source.ts";
import { exampleResults } from "../host/examples.ts";
import { CommandFailure } from "../host/failure.ts";
import type { Reloader } from "../host/reloader.ts";
import { SpecificationFile } from "../host/saved-file.ts";
import { compileFile } from "../host/specification.ts";
import type { Editor } from "../host/start.ts";
import { BodyMemory } from "../http/request/body-memory.ts";
import { jsonBody, rawBody } from "../http/request/json-body.ts";
import { parseQuery, pathOf } from "../http/request/query-string.ts";
import { withBody } from "../http/request/request-body.ts";
import { memoize } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { withLineFeeds } from "../model/source.ts";
import { EDITOR_PATH, type EditorState, type ExampleView } from "../protocol/editor.ts";
import { parseInput } from "../service/input.ts";
import { LanguageClient } from "./language.ts";
import { withNewEntity } from "./new-entity.ts";
import { sendEditorAsset, sendEditorPage } from "./page.ts";
import { save } from "./saving.ts";
import { draftSpreadsheet, importSpreadsheet, type Spreadsheet } from "./spreadsheet.ts";

const STALL_MS = 10_000;

const markOf = memoize((_: Model): string => randomUUID());

const text = z.pipe(z.string(), z.transform(withLineFeeds));

const QUESTIONS = ["completion", "hover", "codeAction", "formatting", "prepareRename", "rename"] as const;

type Answer = (request: FastifyRequest) => Promise<unknown>;

/** The editor's page and API. `src/http/editor-gate.ts` has seen to it that only the author gets here. */
export async function openEditor(reloader: Reloader, log: Log): Promise<Editor> {
  const { path } = reloader;
  const language = new LanguageClient(path, () => withLineFeeds(reloader.site.app.model.source), log);
  await language.start();
  const bodies = new BodyMemory();
  let isClosed = false;

  const examplesOf = memoize(async (model: Model): Promise<ExampleView[]> => {
    const results: ExampleView[] = [];
    for await (const { name, line, failure } of exampleResults(model, {})) {
      results.push({ name, line, failure });
      if (isClosed || model !== reloader.site.app.model) break;
    }
    return results;
  });

  async function state(request: FastifyRequest): Promise<EditorState> {
    // In turn, so that a save which is under way is not taken for somebody else's.
    const { saved } = await reloader.alone(() => SpecificationFile.read(path));
    const { app, people, diagnostics: unserved = [] } = reloader.site;
    const file = parseQuery(request.url, ["known"]).get("known") === saved.version ? undefined : saved;
    return {
      path: resolve(path),
      name: app.model.name,
      served: markOf(app.model),
      isDemo: people !== undefined,
      file,
      unserved,
    };
  }

  const api: Readonly<Record<string, Answer>> = {
    "GET /api/state": state,
    "GET /api/examples": () => examplesOf(reloader.site.app.model),
    "POST /api/save": taking({ text, base: z.string(), consent: z.optional(z.string()) }, (input) =>
      reloader.alone((reload) => save(reloader, reload, input)),
    ),
    "POST /api/diagnostics": taking({ text }, (input) => language.diagnostics(input.text)),
    "POST /api/check": taking({ text }, async (input) =>
      compileFile(input.text, path).ok ? language.check(input.text) : null,
    ),
    "POST /api/language": taking({ text, method: z.enum(QUESTIONS), params: z.looseObject({}) }, (input) =>
      language.request(input.text, `textDocument/${input.method}`, input.params).catch((error: Error) => {
        throw new CommandFailure(error.message);
      }),
    ),
    "POST /api/sample": taking({ text, section: z.enum(Object.keys(SECTIONS) as SectionName[]) }, async (input) => {
      const compilation = compileFile(input.text, path);
      return compilation.ok && sampleFor(compilation.model, input.section, (grown) => compileFile(grown, path));
    }),
    "POST /api/entity": taking({ text, name: z.string() }, async (input) =>
      withNewEntity(input.text, path, input.name),
    ),
    "POST /api/spreadsheet/draft": (request) => draftSpreadsheet(path, spreadsheetIn(request)),
    "POST /api/spreadsheet": (request) =>
      reloader.alone((reload) => importSpreadsheet(reloader, reload, spreadsheetIn(request))),
  };

  async function answer(request: FastifyRequest, reply: FastifyReply): Promise<boolean> {
    const line = `${request.method} ${pathOf(request.url).slice(EDITOR_PATH.length) || "/"}`;
    if (line === "GET /") return sendEditorPage(reply).then(() => true);
    if (line.startsWith("GET /assets/")) return sendEditorAsset(reply, line.slice("GET /assets/".length));
    const run = api[line];
    if (run === undefined) return false;
    reply.header("cache-control", "no-store").type("application/json; charset=utf-8");
    try {
      const receiving = { share: bodies.shareFor("author"), isUpload: false, stallMs: STALL_MS };
      reply.send(JSON.stringify((await withBody(request, receiving, () => run(request))) || null));
    } catch (error) {
      if (!(error instanceof CommandFailure || error instanceof DatabaseUnusable)) throw error;
      reply.code(422).send({ detail: error.message });
    }
    return true;
  }

  return {
    answer,
    close() {
      isClosed = true;
      return language.close();
    },
  };
}

function taking<Shape extends z.core.$ZodShape>(
  shape: Shape,
  run: (input: z.output<z.ZodMiniObject<Shape>>) => Promise<unknown>,
): Answer {
  const schema = z.strictObject(shape) as z.ZodMiniObject<Shape>;
  return (request) => {
    // That has checked the body, but keeps numbers as their digits, and positions in the text must be plain ones.
    jsonBody(request);
    return run(parseInput(schema, JSON.parse(Buffer.from(rawBody(request)).toString() || "{}")));
  };
}

/** The body has the files one after another. `names` and `sizes` tell them apart by `/`, which no file's name has. */
function spreadsheetIn(request: FastifyRequest): Spreadsheet {
  const query = parseQuery(request.url, ["names", "sizes", "base"]);
  const [names = [], sizes = []] = ["names", "sizes"].map((list) => (query.get(list) ?? "").split("/"));
  const files = new Map<string, Source>();
  let rest = rawBody(request);
  for (const [at, name] of names.entries()) {
    if (files.has(name)) throw new CommandFailure(`Two of the files are called ${name}.`);
    const size = Number(sizes[at]);
    files.set(name, sourceOf(rest.subarray(0, size)));
    rest = rest.subarray(size);
  }
  return { files, base: query.get("base") ?? "" };
}
