import type { ReactNode } from "react";
import { useApp } from "../../data/app-context.ts";
import { Badge } from "../../kit/badge.tsx";
import { useWords } from "../../words/use-words.ts";
import { SECTION_EXAMPLES } from "./section-examples.ts";

export const ENTITIES_SECTION = 3;

/** For authors: the nine headings, and how to begin each one that is still open. */
export function OpenSections(): ReactNode {
  const { open } = useApp();
  const words = useWords();
  return (
    <section className="stack">
      <h2>{words.home.nineSections}</h2>
      <p className="muted">{words.home.nineSectionsHint}</p>
      <ol className="card sections divided">
        {SECTION_EXAMPLES.map(({ name, heading, example }, index) => {
          const isOpen = open.includes(index + 1);
          return (
            <li key={heading}>
              <div className="section-summary row">
                <h3 lang="en">
                  {index + 1}. {heading}
                </h3>
                <Badge tone={isOpen ? "amber" : "green"}>{isOpen ? words.home.open : words.home.written}</Badge>
                {isOpen && <p className="muted">{words.home.sectionHints[name]}</p>}
              </div>
              {isOpen && (
                // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls sideways on a phone, so the keyboard must reach it
                <pre lang="en" tabIndex={0} data-table={example.includes("|") || undefined}>
                  {example}
                </pre>
              )}
            </li>
          );
        })}
      </ol>
    </section>
  );
}
