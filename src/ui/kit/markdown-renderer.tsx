import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { useWords } from "../words/use-words.ts";

export const outsideLink = (href: string | undefined, children: ReactNode): ReactNode =>
  href ? (
    <a className="link" href={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  ) : (
    children
  );

export const safeComponents: Components = {
  a: ({ href, children }) => outsideLink(href, children),
  // Loading an image would tell another host who reads the text, and when.
  img: ({ src, alt }) => outsideLink(src, alt || src),
  input: ({ checked }) => (checked ? "☑" : "☐"),
  // The page has its own top headings.
  h1: "h3",
  h2: "h3",
};

/** react-markdown shows HTML as text and empties links that could run script. */
export default function MarkdownRenderer({ text }: { readonly text: string }): ReactNode {
  const footnoteLabel = useWords().common.footnotes;
  return (
    <ReactMarkdown remarkPlugins={[remarkGfm]} remarkRehypeOptions={{ footnoteLabel }} components={safeComponents}>
      {text}
    </ReactMarkdown>
  );
}
