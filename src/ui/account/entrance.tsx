import type { ReactNode } from "react";
import { useDocumentTitle } from "../components/page.tsx";

/** The frame of the pages that lead up to being signed in. */
export function Entrance({ title, children }: { readonly title: string; readonly children: ReactNode }): ReactNode {
  useDocumentTitle(title);
  return (
    <div className="page" data-width="narrow">
      <div className="entrance">
        <h1>{title}</h1>
        {children}
      </div>
    </div>
  );
}
