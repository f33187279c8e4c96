import { Printer } from "lucide-react";
import type { ReactNode } from "react";
import type { DocumentView, EntityView } from "../../../protocol/app.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { download } from "../../data/download.ts";
import { queryString } from "../../data/request.ts";
import { Button } from "../../kit/button.tsx";
import { Menu, MenuItem } from "../../kit/menu.tsx";
import { useToastedWrite } from "../../kit/toasts.tsx";
import { useWords } from "../../words/use-words.ts";

interface PrintSelectionProps {
  readonly entity: EntityView;
  readonly records: readonly RecordJson[];
  /** The list's, which the pages follow. */
  readonly sort: readonly string[] | undefined;
}

export default function PrintSelection({ entity: { documents }, records, sort }: PrintSelectionProps): ReactNode {
  const words = useWords().documents;
  const printing = useToastedWrite(({ name }: DocumentView) =>
    download(
      `/api/documents/${encodeURIComponent(name)}${queryString({ ids: records.map(({ id }) => String(id)), sort })}`,
    ),
  );
  const print = (document: DocumentView): void => void (printing.isPending || printing.mutate(document));
  const button = {
    icon: Printer,
    children: printing.isPending ? words.printing : words.print,
    "aria-disabled": printing.isPending,
  };
  const [first, second] = documents;
  if (first && !second) return <Button {...button} title={first.label} onClick={() => print(first)} />;
  return (
    <Menu button={button}>
      {documents.map((document) => (
        <MenuItem key={document.name} onClick={() => print(document)}>
          {document.label}
        </MenuItem>
      ))}
    </Menu>
  );
}
