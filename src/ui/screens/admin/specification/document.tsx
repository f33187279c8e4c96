import type { ReactNode } from "react";
import ReactMarkdown, { type Components, type ExtraProps } from "react-markdown";
import remarkGfm from "remark-gfm";
import type { SpecificationView } from "../../../../protocol/specification.ts";
import { safeComponents } from "../../../kit/markdown-renderer.tsx";
import { useWords } from "../../../words/use-words.ts";
import { Scroller } from "./scroller.tsx";

export default function SpecificationDocument(props: { readonly specification: SpecificationView }): ReactNode {
  const source = props.specification.source.replace(/^\uFEFF/, "");
  const components: Components = {
    ...safeComponents,
    h1: ({ children }) => <h2 className="spec-title">{children}</h2>,
    h2: "h2",
    table: ({ children }) => (
      <Scroller>
        <table className="spec-table">{children}</table>
      </Scroller>
    ),
    td: ({ node }) => <td>{cellText(source, node)}</td>,
  };
  return (
    <article className="spec-document">
      <ReactMarkdown
        remarkPlugins={[remarkGfm]}
        remarkRehypeOptions={{ footnoteLabel: useWords().common.footnotes }}
        components={components}
        skipHtml
      >
        {source}
      </ReactMarkdown>
    </article>
  );
}

/** A cell is shown as the compiler reads it: `a * b * c` is arithmetic, and not emphasis. */
function cellText(source: string, cell: ExtraProps["node"]): string {
  const { start, end } = cell?.position ?? {};
  return source
    .slice(start?.offset ?? 0, end?.offset ?? 0)
    .replace(/^\s*\||(?<!\\)\|\s*$/g, "")
    .replace(/<br\s*\/?>/gi, "\n")
    .replaceAll("\\|", "|")
    .trim();
}
