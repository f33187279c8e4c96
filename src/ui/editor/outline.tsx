import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Outline, OutlineSection, SectionName } from "../../authoring/outline.ts";
import type { SampleView } from "../../protocol/editor.ts";
import { Button } from "../kit/button.tsx";
import { useDebounced } from "../kit/use-debounced.ts";
import { ask } from "./api.ts";
import { lineChanges } from "./changes.ts";
import type { Problem } from "./language.ts";

const PURPOSES: Record<SectionName, string> = {
  purpose: "What it is for, and for whom",
  screens: "Lists, boards and charts",
  entities: "What is stored, field by field",
  states: "The steps that records take",
  rules: "What must always hold",
  permissions: "Who may do what",
  calls: "Mail, notices and requests",
  errors: "What a refusal says",
  constants: "Numbers that may change",
  examples: "Stories that run as tests",
};

export function sectionAt({ sections }: Outline, offset: number): OutlineSection | undefined {
  const startOf = ({ heading }: OutlineSection): number => heading?.span.start ?? Number.POSITIVE_INFINITY;
  return sections
    .filter((section) => startOf(section) <= offset)
    .sort((one, other) => startOf(other) - startOf(one))[0];
}

interface OutlineProps {
  readonly outline: Outline;
  readonly problems: readonly Problem[];
  readonly chosen: SectionName;
  readonly onChoose: (section: OutlineSection) => void;
}

export function OutlineNavigation({ outline, problems, chosen, onChoose }: OutlineProps): ReactNode {
  const faulty = new Set(
    problems.filter(({ severity }) => severity === "error").map(({ from }) => sectionAt(outline, from)),
  );
  return (
    <nav aria-label="Sections">
      {outline.sections.map((section) => {
        const { name, kind, isOpen } = section;
        const [tone, status] = faulty.has(section)
          ? ["red", "has errors"]
          : isOpen
            ? ["grey", "open"]
            : ["green", "written"];
        return (
          <button key={name} type="button" aria-current={name === chosen} onClick={() => onChoose(section)}>
            <span className="section-number" data-tone={tone} aria-hidden>
              {name === "examples" ? "+" : kind.number}
            </span>
            <strong>{kind.shortName}</strong>
            <span className="visually-hidden">, {status}. </span>
            <span className="caption">{PURPOSES[name]}</span>
          </button>
        );
      })}
    </nav>
  );
}

const RETRY_MS = 2000;

interface SampleProps {
  readonly section: OutlineSection;
  readonly text: string;
  readonly hasErrors: boolean;
  readonly onAdd: (text: string) => void;
}

export function Sample({ section, text, hasErrors, onAdd }: SampleProps): ReactNode {
  const settled = useDebounced(text, 300);
  const { data, isFetching, isError } = useQuery({
    queryKey: ["sample", section.name, settled],
    queryFn: async () => ({
      base: settled,
      sample: await ask<SampleView | null>("sample", { text: settled, section: section.name }),
    }),
    placeholderData: (previous, query) => (query?.queryKey[1] === section.name ? previous : undefined),
    gcTime: 0,
    refetchInterval: ({ state }) => state.status === "error" && RETRY_MS,
  });
  const { base = text, sample } = data ?? {};
  const without = hasErrors
    ? "A sample is offered once the errors are mended."
    : "There is no further sample for this section.";
  return (
    <section className="sample" aria-label="Sample">
      {sample ? (
        <details key={section.name} open={section.isOpen}>
          <summary>{sample.summary}</summary>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
          <pre tabIndex={0}>{additions(base, sample.text)}</pre>
        </details>
      ) : (
        <p className="muted">{isFetching || isError ? "Fitting a sample…" : without}</p>
      )}
      <Button icon={Plus} disabled={!sample || base !== text} onClick={() => sample && onAdd(sample.text)}>
        Add sample
      </Button>
    </section>
  );
}

/** The lines that are new or wider, under the headings of their sections. */
function additions(before: string, after: string): string {
  const lines = before.split("\n");
  let shown: string | undefined;
  const parts = lineChanges(before, after).flatMap(({ from, lines: added }) => {
    const text = added.join("\n").trim();
    const heading = text.startsWith("## ") ? shown : lines.slice(0, from).findLast((line) => line.startsWith("## "));
    const isNew = text !== "" && heading !== shown;
    if (isNew) shown = heading;
    return [isNew ? `\n${heading}\n` : "", text].filter(Boolean);
  });
  return parts.join("\n").trim();
}
