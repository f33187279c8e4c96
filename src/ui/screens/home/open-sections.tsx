import type { ReactNode } from "react";
import { useApp } from "../../data/app-context.ts";
import { Badge } from "../../kit/badge.tsx";
import { useWords } from "../../words/use-words.ts";
import { EditorLink } from "../page/editor-link.tsx";
import { SECTION_HEADINGS } from "./section-headings.ts";

export const ENTITIES_SECTION = 3;

/** For authors: the nine headings, what each is for, and the way to the editor. */
export function OpenSections(): ReactNode {
  const { open, mayEdit } = useApp();
  const words = useWords();
  return (
    <section className="stack">
      <h2>{words.home.nineSections}</h2>
      <p className="muted">{words.home.nineSectionsHint}</p>
      {mayEdit ? <EditorLink /> : <p className="muted">{words.home.wayToEditor}</p>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the page may have nothing else by which a keyboard could scroll it */}
      <ol className="card sections divided" tabIndex={0}>
        {SECTION_HEADINGS.map(({ name, heading }, index) => {
          const isOpen = open.includes(index + 1);
          return (
            <li key={heading} className="row">
              <h3 lang="en">
                {index + 1}. {heading}
              </h3>
              <Badge tone={isOpen ? "amber" : "green"}>{isOpen ? words.home.open : words.home.written}</Badge>
              {isOpen && <p className="muted">{words.home.sectionHints[name]}</p>}
            </li>
          );
        })}
      </ol>
    </section>
  );
}
