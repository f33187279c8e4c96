import { useQuery } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, CircleHelp, Info, type LucideIcon, TriangleAlert, Wrench } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ExampleView, PromiseView } from "../../protocol/editor.ts";
import { Button } from "../kit/button.tsx";
import { Segments } from "../kit/segments.tsx";
import { ask } from "./api.ts";
import type { Findings, Fix, Problem } from "./language.ts";
import { Sentence } from "./parts.tsx";
import type { Snapshot, Workbench } from "./workbench.ts";

const MARKS = {
  error: [CircleAlert, "red"],
  warning: [TriangleAlert, "amber"],
  info: [Info, "blue"],
  passed: [CircleCheck, "green"],
  unknown: [CircleHelp, "amber"],
} as const satisfies Record<string, readonly [LucideIcon, string]>;

interface Result {
  readonly mark: keyof typeof MARKS;
  readonly line: number;
  readonly text: string;
  readonly fixes?: readonly Fix[];
}

const VERDICTS = {
  proven: ["passed", "Proven"],
  broken: ["error", "Broken"],
  unknown: ["unknown", "Not proven"],
} as const;

function promiseResult({ doc }: Findings, { line, result }: PromiseView): Result {
  const [mark, verdict] = VERDICTS[result];
  const cells = doc
    .line(line)
    .text.split("|")
    .map((cell) => cell.trim());
  return { mark, line, text: `${verdict}: never \`${cells.filter(Boolean).join(" · ")}\`` };
}

const exampleResult = ({ name, line, failure }: ExampleView): Result =>
  failure
    ? {
        mark: "error",
        line: failure.line,
        text: `Failed: ${name}\nAt \`${failure.step}\`, expected ${failure.expected}, but got ${failure.actual}`,
      }
    : { mark: "passed", line, text: `Passed: ${name}` };

const tally = (results: readonly Result[] | undefined): string =>
  results?.length ? ` ${results.filter(({ mark }) => mark === "passed").length}/${results.length}` : "";

interface ResultsProps {
  readonly workbench: Workbench;
  readonly snapshot: Snapshot;
  readonly onShowLine: (line: number) => void;
}

/** Problems and promises are of the text as it is typed, and examples of the version that is running. */
export function Results({ workbench, snapshot: { findings, doc, server }, onShowLine }: ResultsProps): ReactNode {
  const [shown, setShown] = useState<"problems" | "promises" | "examples">("problems");
  const { data: examples, error } = useQuery({
    queryKey: ["examples", server.served],
    queryFn: async () => (await ask<ExampleView[]>("examples")).map(exampleResult),
  });
  // A name that was changed by hand is the cause of the errors at its uses, and its fix mends them all.
  const isRename = ({ severity }: Problem): number => Number(severity === "info");
  const problems = findings?.problems
    .toSorted((one, other) => isRename(other) - isRename(one))
    .map(({ severity, line, message, fixes }): Result => ({ mark: severity, line, text: message, fixes }));
  const promises = findings?.promises?.map((promise) => promiseResult(findings, promise));
  const hasErrors = problems?.some(({ mark }) => mark === "error");
  const { results, none, waiting } = {
    problems: { results: problems, none: "Nothing is wrong.", waiting: "Checking…" },
    promises: {
      results: promises,
      none: "There are no promises. A table with the column Never, in section 6, makes some.",
      waiting: hasErrors ? "Promises are proven once the errors are mended." : "Proving…",
    },
    examples: { results: examples, none: "The saved version has no examples.", waiting: error?.message ?? "Running…" },
  }[shown];
  const options = [
    { value: "problems", label: `Problems${problems?.length ? ` ${problems.length}` : ""}` },
    { value: "promises", label: `Promises${tally(promises)}` },
    { value: "examples", label: `Examples${tally(examples)}` },
  ] as const;
  const fixButtons = (fixes: readonly Fix[] = []): ReactNode =>
    fixes.map(({ title, changes }) => (
      <Button key={title} icon={Wrench} disabled={findings?.doc !== doc} onClick={() => workbench.apply(doc, changes)}>
        <span>
          <Sentence text={title} />
        </span>
      </Button>
    ));

  return (
    <section className="results" aria-label="Results" aria-busy={findings?.doc !== doc}>
      <Segments label="Show" options={options} value={shown} onChange={setShown} />
      {!results?.length && <p className="muted">{results ? none : waiting}</p>}
      <ul className="result-list">
        {results?.map(({ mark, line, text, fixes }, at) => {
          const [Icon, tone] = MARKS[mark];
          return (
            <li key={at} data-tone={tone}>
              <Icon aria-label={mark} role="img" />
              <button type="button" className="paragraphs" onClick={() => onShowLine(line)}>
                <Sentence text={text} /> <span className="caption">line {line}</span>
              </button>
              {!!fixes?.length && <div className="row">{fixButtons(fixes)}</div>}
            </li>
          );
        })}
      </ul>
    </section>
  );
}
