import ts from "typescript";

/** Attributes, props and properties whose value people read. */
const SHOWN =
  /^(?:aria-(?:label|description|roledescription|valuetext|placeholder)|alt|title|placeholder|label|hint|message|detail|reason|question|\w+(?:Label|Title|Hint))$/;

/** Whatever these are given ends up before a user. */
const TELLERS = /^(?:msg|about|verbatim|andList|orList|commaList|toast|useDocumentTitle)$/;

const HOLE = "…";

function textOf(node: ts.Node): string | undefined {
  if (ts.isStringLiteralLike(node) || ts.isJsxText(node)) return node.text;
  if (!ts.isTemplateExpression(node)) return undefined;
  return [node.head, ...node.templateSpans.map(({ literal }) => literal)].map(({ text }) => text).join(HOLE);
}

const PASSING_OPERATORS = new Set([
  ts.SyntaxKind.AmpersandAmpersandToken,
  ts.SyntaxKind.BarBarToken,
  ts.SyntaxKind.QuestionQuestionToken,
  ts.SyntaxKind.PlusToken,
]);

/** The outermost expression that may have this one's value, or have it in its text. */
function carrierOf(node: ts.Node): ts.Node {
  const { parent } = node;
  const passes =
    ts.isParenthesizedExpression(parent) ||
    ts.isTemplateSpan(parent) ||
    ts.isTemplateExpression(parent) ||
    ts.isArrayLiteralExpression(parent) ||
    ts.isJsxExpression(parent) ||
    (ts.isConditionalExpression(parent) && parent.condition !== node) ||
    (ts.isBinaryExpression(parent) && PASSING_OPERATORS.has(parent.operatorToken.kind));
  return passes ? carrierOf(parent) : node;
}

const isTeller = (node: ts.Node): node is ts.CallExpression =>
  ts.isCallExpression(node) && TELLERS.test(node.expression.getText());

/** Not an id, a case of a `select` or the name of a parameter, which are single words in small letters. */
const isWording = (text: string): boolean => /\p{L} +\p{L}|(?<![\p{L}.-])\p{Lu}\p{Ll}|… \p{L}|\p{L} …/u.test(text);

const isSentence = (text: string): boolean => /^(?:\p{Lu}\p{Ll}*|…) .*\p{Ll}{2}.*[.?!]$/u.test(text);

function isShown(node: ts.Node, text: string, isInterface: boolean): boolean {
  const { parent } = carrierOf(node);
  if (ts.isJsxElement(parent) || ts.isJsxFragment(parent)) return /\p{L}/u.test(text);
  if (ts.isJsxAttribute(parent)) return SHOWN.test(parent.name.getText()) && /\p{L}/u.test(text);
  if (!isWording(text)) return false;
  if (isTeller(parent)) return true;
  if (!ts.isPropertyAssignment(parent)) return false;
  const name = parent.name.getText().replaceAll('"', "");
  return ts.findAncestor(parent, isTeller) !== undefined || (isInterface && SHOWN.test(name));
}

/** Errors that are thrown without a message of the catalogue are for the log, as is what is logged. */
const isForOperators = (node: ts.Node): boolean =>
  (ts.isNewExpression(node) &&
    !node.arguments?.some(isTeller) &&
    /Error$|^Unreachable$/.test(node.expression.getText())) ||
  (ts.isCallExpression(node) && /\b(?:log|trace|console)\.\w+$/.test(node.expression.getText()));

export interface Strictness {
  /** Any sentence counts, wherever it stands. */
  readonly sentences: boolean;
}

/** The literals in this source that a user would read, each as `file:line: text`. */
export function bypassesIn(file: string, source: string, { sentences }: Strictness): string[] {
  const tree = ts.createSourceFile(file, source, ts.ScriptTarget.Latest, true);
  const found: string[] = [];
  function visit(node: ts.Node): void {
    if (isForOperators(node)) return;
    const text = textOf(node)?.trim();
    if (text && (isShown(node, text, file.startsWith("src/ui/")) || (sentences && isSentence(text))))
      found.push(`${file}:${tree.getLineAndCharacterOfPosition(node.getStart()).line + 1}: ${text}`);
    ts.forEachChild(node, visit);
  }
  visit(tree);
  return found;
}
