import type { Selection, Syntax } from "./syntax.ts";

/** How tightly each form binds, from the loosest. */
const LEVEL = { if: 0, or: 1, and: 2, not: 3, test: 4, sum: 5, product: 6, sign: 7, value: 8 } as const;

/**
 * An expression in its one standard spelling: single spaces, and only the brackets that it needs.
 * Timer keys are stored in this spelling, so it must never change for a form that has been released.
 */
export function printSyntax(syntax: Syntax, least: number = LEVEL.if): string {
  const [level, text] = spell(syntax);
  return level < least ? `(${text})` : text;
}

const list = (items: readonly Syntax[]): string => items.map((item) => printSyntax(item)).join(", ");

const operand = (syntax: Syntax): string => printSyntax(syntax, LEVEL.sum);

const escaped = (text: string): string => text.replace(/["\\{}]/g, "\\$&");

function spell(syntax: Syntax, not: "" | "not " = ""): [level: number, text: string] {
  switch (syntax.kind) {
    case "invalid":
      return [LEVEL.value, "?"];
    case "number":
      return [LEVEL.value, syntax.digits];
    case "duration":
      return [LEVEL.value, `${syntax.digits} ${syntax.digits === "1" ? syntax.unit.slice(0, -1) : syntax.unit}`];
    case "time":
      return [LEVEL.value, syntax.text.padStart("09:30".length, "0")];
    case "date":
    case "datetime":
      return [LEVEL.value, syntax.text.toUpperCase().replace(" ", "T")];
    case "text": {
      const parts = syntax.parts.map((part) => (typeof part === "string" ? escaped(part) : `{${printSyntax(part)}}`));
      return [LEVEL.value, `"${parts.join("")}"`];
    }
    case "word":
      return [LEVEL.value, syntax.word];
    case "name":
      return [LEVEL.value, syntax.name];
    case "path":
      return [LEVEL.value, [printSyntax(syntax.root, LEVEL.value), ...syntax.steps.map(({ text }) => text)].join(".")];
    case "tuple":
      return [LEVEL.value, `(${list(syntax.items)})`];
    case "call":
      return [LEVEL.value, `${syntax.callee.text}(${list(syntax.args)})`];
    case "query": {
      const value = syntax.value ? `${printSyntax(syntax.value)} for ` : "";
      return [LEVEL.value, `${syntax.callee.text}(${value}${printSelection(syntax.selection)})`];
    }
    case "negate":
      return [LEVEL.sign, `-${printSyntax(syntax.operand, LEVEL.sign)}`];
    case "arithmetic": {
      const level = syntax.rest.some(({ operator }) => "+-".includes(operator)) ? LEVEL.sum : LEVEL.product;
      const rest = syntax.rest.map((term) => ` ${term.operator} ${printSyntax(term.operand, level + 1)}`);
      return [level, printSyntax(syntax.first, level) + rest.join("")];
    }
    case "compare":
    case "textTest":
      return [LEVEL.test, `${operand(syntax.left)} ${syntax.operator} ${operand(syntax.right)}`];
    case "matches":
      return [LEVEL.test, `${operand(syntax.text)} matches "${escaped(syntax.pattern.text)}"`];
    case "in":
      return [LEVEL.test, `${operand(syntax.item)} ${not}in ${operand(syntax.list)}`];
    case "isEmpty":
      return [LEVEL.test, `${operand(syntax.operand)} is ${not}empty`];
    case "hasRole":
      return [LEVEL.test, `${operand(syntax.user)} is ${not}${syntax.role.text}`];
    case "not":
      return ["in", "isEmpty", "hasRole"].includes(syntax.operand.kind)
        ? spell(syntax.operand, "not ")
        : [LEVEL.not, `not ${printSyntax(syntax.operand, LEVEL.not)}`];
    case "and":
    case "or": {
      const level = LEVEL[syntax.kind];
      return [level, syntax.operands.map((each) => printSyntax(each, level)).join(` ${syntax.kind} `)];
    }
    case "if": {
      const [condition, yes, no] = [syntax.condition, syntax.whenTrue, syntax.whenFalse].map((part) =>
        printSyntax(part),
      );
      return [LEVEL.if, `if ${condition} then ${yes} else ${no}`];
    }
  }
}

export function printSelection({ variable, source, where, order }: Selection): string {
  const keys = order.map(({ key, descending }) => printSyntax(key) + (descending ? " desc" : ""));
  const filter = where ? ` where ${printSyntax(where)}` : "";
  return `${variable.text} in ${operand(source)}${filter}${keys.length > 0 ? ` order by ${keys.join(", ")}` : ""}`;
}
