import { useQuery } from "@tanstack/react-query";
import { FileText } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import type { DocumentView, EntityView } from "../../../protocol/app.ts";
import { download } from "../../data/download.ts";
import { DATA } from "../../data/queries.ts";
import { apiPath } from "../../data/records.ts";
import { request } from "../../data/request.ts";
import { Menu, MenuItem } from "../../kit/menu.tsx";
import { useToastedWrite } from "../../kit/toasts.tsx";
import { useWords } from "../../words/use-words.ts";

/** More than these go into a menu. */
const MOST_IN_A_ROW = 2;

/** The documents that the reader can have of this record. */
export default function RecordDocuments({
  entity,
  id,
}: {
  readonly entity: EntityView;
  readonly id: number;
}): ReactNode {
  const words = useWords().documents;
  const saving = useToastedWrite(download);
  const { data: { items = [] } = {} } = useQuery({
    queryKey: [DATA, entity.name, "documents", id],
    queryFn: ({ signal }) => request<{ items?: DocumentView[] }>("GET", `${apiPath(entity, id)}/documents`, { signal }),
  });

  /** A plain click fetches it, so that a refusal is told here rather than as JSON in place of the page. */
  function linkTo({ name }: DocumentView) {
    const href = `/api/documents/${encodeURIComponent(name)}/${id}`;
    const onClick = (event: MouseEvent): void => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      if (!saving.isPending) saving.mutate(href);
    };
    return { href, onClick };
  }

  if (items.length <= MOST_IN_A_ROW) {
    return items.map((document) => (
      <a
        key={document.name}
        className="button"
        data-variant="secondary"
        aria-disabled={saving.isPending}
        {...linkTo(document)}
      >
        <FileText aria-hidden />
        {document.label}
      </a>
    ));
  }
  return (
    <Menu button={{ icon: FileText, children: saving.isPending ? words.printing : words.documents }}>
      {items.map((document) => (
        <MenuItem key={document.name} render={<a {...linkTo(document)}>{document.label}</a>} />
      ))}
    </Menu>
  );
}
