import type { AccessChange } from "./access-change.ts";
import type { Difference } from "./diff.ts";

const NOTHING = "Nothing changes for data, workflow or access.";

interface Entry {
  readonly text: string;
  readonly detail?: string;
}

function sectionsOf({ data, workflow, access, promises }: Difference): [string, Entry[]][] {
  const plain = (texts: readonly string[]): Entry[] => texts.map((text) => ({ text }));
  const explained = ({ summary, example, certain }: AccessChange): Entry => ({
    text: `${summary}.`,
    detail: certain && !example.startsWith("See ") ? `For example: ${example}` : example,
  });
  const isPromise = ({ summary }: AccessChange): boolean => promises.includes(`${summary}.`);
  const sections: [string, Entry[]][] = [
    ["Data", plain(data)],
    ["Workflow", plain(workflow)],
    ["Access", access.filter((change) => !isPromise(change)).map(explained)],
    [
      "Promises",
      access.filter(isPromise).map((change) => (change.certain ? explained(change) : { text: `${change.summary}.` })),
    ],
  ];
  return sections.filter(([, entries]) => entries.length > 0);
}

/** A specification's text must not steer the terminal. */
const printable = (text: string): string => text.replace(/[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, " ");

export function asText(difference: Difference): string {
  const linesOf = ({ text, detail }: Entry): string[] =>
    [`  ${text}`, ...(detail ? [`    ${detail}`] : [])].map(printable);
  const sections = sectionsOf(difference).map(([title, entries]) => [title, ...entries.flatMap(linesOf)].join("\n"));
  return sections.join("\n\n") || NOTHING;
}

/** Nor may it become markup in a pull request. An underscore inside a word is none. */
const escaped = (text: string): string =>
  printable(text).replace(/(`[^`]*`)|[\\`*[\]<>&~]|\b_|_\b/g, (mark, quoted?: string) => quoted ?? `\\${mark}`);

export function asMarkdown(difference: Difference): string {
  const linesOf = ({ text, detail }: Entry): string[] => [
    `- ${escaped(text)}`,
    ...(detail ? [`  - ${escaped(detail)}`] : []),
  ];
  const sections = sectionsOf(difference).map(([title, entries]) =>
    [`### ${title}\n`, ...entries.flatMap(linesOf)].join("\n"),
  );
  return sections.join("\n\n") || NOTHING;
}
