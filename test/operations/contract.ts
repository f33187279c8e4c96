import { Ajv2020, type ValidateFunction } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { expect } from "vitest";
import { openApiDocument } from "../../src/http/openapi/document.ts";
import type { Model } from "../../src/model/model.ts";
import type { Answer, Client, Headers } from "../support/http-client.ts";

/** Tests look into a document freely, and their expectations are its type check. */
export type Document = ReturnType<typeof JSON.parse>;

export const wholeDocument = (model: Model): Document =>
  JSON.parse(JSON.stringify(openApiDocument(model, new Set(["Admin"]))));

export function operationsIn(document: Document): (Document & { method: string; path: string })[] {
  return Object.entries<Document>(document.paths).flatMap(([path, item]) =>
    Object.entries<Document>(item).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );
}

/** The codes that an operation's failures may have. */
export const codesOf = ({ responses }: Document): string[] =>
  Object.values<Document>(responses).flatMap(
    ({ content }) => content?.["application/problem+json"]?.schema.allOf?.[1].properties.code.enum ?? [],
  );

/** Holds requests and answers to a document, with a strict Ajv. */
export class Contract {
  readonly operations: Document[];
  readonly #ajv: Ajv2020;
  readonly #validators = new Map<string, ValidateFunction>();

  /** `validateSchema` also holds each schema to JSON Schema's own, which takes long. */
  constructor(document: Document, { validateSchema = false } = {}) {
    this.#ajv = new Ajv2020({ strict: true, validateSchema, inlineRefs: false, code: { optimize: false } });
    formats(this.#ajv);
    this.operations = operationsIn(document);
    for (const [name, schema] of Object.entries(document.components.schemas)) {
      this.#ajv.addSchema(JSON.parse(withPlainReferences(schema)), name);
    }
  }

  /** What is wrong with the value, or `""`. It throws if something is wrong with the schema. */
  faults(schema: object, value: unknown): string {
    const text = withPlainReferences(schema);
    const validate = this.#validators.get(text) ?? this.#ajv.compile(JSON.parse(text));
    this.#validators.set(text, validate);
    return validate(value) ? "" : this.#ajv.errorsText(validate.errors);
  }

  /** The answer's status and code must be listed, and a body that the server took must be one that is described. */
  check(line: string, body: unknown, answer: Answer): void {
    const [method, path = ""] = line.replace(/\?.*/, "").split(" ");
    const operation = this.operations.find(
      (one) => one.method === method && new RegExp(`^${one.path.replace("{id}", "[^/]+")}$`).test(path),
    );
    const seen = `${line} gave ${answer.status} ${answer.bytes}`;
    const response = operation?.responses[answer.status];
    expect(response, seen).toBeDefined();
    const type = answer.headers["content-type"]?.replace(/;.*/, "");
    if (type === undefined) expect(response.content, seen).toBeUndefined();
    else if (answer.body === undefined) expect(response.content[type] ?? response.content["*/*"], seen).toBeDefined();
    else expect(this.faults(response.content[type].schema, answer.body), seen).toBe("");
    if (answer.status < 300 && body !== undefined) {
      expect(this.faults(operation.requestBody.content["application/json"].schema, body), line).toBe("");
    }
  }
}

const withPlainReferences = (schema: unknown): string => JSON.stringify(schema).replaceAll("#/components/schemas/", "");

export type Send = (line: string, body?: unknown, headers?: Headers) => Promise<Answer>;

export const boundBy =
  (client: Client, ...contracts: Contract[]): Send =>
  async (line, body, headers) => {
    const answer = await client.send(line, body, headers);
    for (const contract of contracts) contract.check(line, body, answer);
    return answer;
  };
