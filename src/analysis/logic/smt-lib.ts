import { type Sort, type Term, type Unknown, visitTerms } from "./term.ts";

export interface Script {
  /** Declarations and assertions. Names are given in order of use, so questions of one form have one text. */
  readonly text: string;
  /** Each comes after those in its arguments. */
  readonly applications: readonly Term[];
  nameOf(term: Term): string;
}

/** Asserts the formulas, and only names the terms that are `mentioned`. */
export function scriptFor(formulas: readonly Term[], mentioned: readonly Term[]): Script {
  const { declarations, definitions, applications, nameOf } = named([...formulas, ...mentioned]);
  const constants = definitions.map(({ name, sort, body }) => `(define-const ${name} ${sort} ${body})`);
  const assertions = formulas.map((formula) => `(assert ${nameOf(formula)})`);
  return { text: [...declarations, ...constants, ...assertions].join("\n"), applications, nameOf };
}

/** Asserts the formulas without leaving names to ask about, which Z3 reads far more quickly. */
export const assertionOf = (formulas: readonly Term[]): string => assertionNaming(formulas).text;

/** The same, in which only unknowns without arguments keep their names. It adds to those that are `declared`. */
export function assertionNaming(
  formulas: readonly Term[],
  declared?: Map<Unknown, string>,
): Omit<Script, "applications"> {
  const { declarations, definitions, nameOf } = named(formulas, declared);
  const bindings = definitions.map(({ name, body }) => `(let ((${name} ${body}))`);
  const all = `(and true ${formulas.map(nameOf).join(" ")})`;
  return { text: [...declarations, "(assert", ...bindings, all, ")".repeat(bindings.length + 1)].join("\n"), nameOf };
}

interface Naming extends Omit<Script, "text"> {
  readonly declarations: readonly string[];
  readonly definitions: { readonly name: string; readonly sort: Sort; readonly body: string }[];
}

function named(roots: readonly Term[], functions = new Map<Unknown, string>()): Naming {
  const declarations: string[] = [];
  const definitions: Naming["definitions"] = [];
  const names = new Map<Term, string>();
  const applications: Term[] = [];
  const nameOf = (term: Term): string => names.get(term) ?? constantText(term);

  const functionOf = (unknown: Unknown, { args }: Term): string => {
    let name = functions.get(unknown);
    if (name === undefined) {
      name = `f${functions.size}`;
      functions.set(unknown, name);
      declarations.push(`(declare-fun ${name} (${args.map(({ sort }) => sort).join(" ")}) ${unknown.sort})`);
    }
    return name;
  };

  visitTerms(roots, new Set(), (term) => {
    if (term.value !== undefined) return;
    if (term.unknown) applications.push(term);
    const head = term.unknown ? functionOf(term.unknown, term) : term.operator;
    const name = term.args.length === 0 ? head : `t${definitions.length}`;
    if (name !== head)
      definitions.push({ name, sort: term.sort, body: `(${head} ${term.args.map(nameOf).join(" ")})` });
    names.set(term, name);
  });
  return { declarations, definitions, applications, nameOf };
}

function constantText({ sort, value = 0n }: Term): string {
  if (sort === "Bool") return String(value === 1n);
  return value < 0n ? `(- ${-value})` : String(value);
}

/** The values in an answer to `get-value`, in order. */
export function valuesIn(answer: string): bigint[] {
  return [...answer.matchAll(/\([ft]\d+\s+(?:(true|false)|(\(-\s+)?(\d+))/g)].map(([, word, negative, digits]) => {
    if (digits === undefined) return word === "true" ? 1n : 0n;
    return negative ? -BigInt(digits) : BigInt(digits);
  });
}
