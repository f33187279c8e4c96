import { Copy, ExternalLink } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../kit/button.tsx";
import { toast } from "../../kit/toasts.tsx";
import { useWords } from "../../words/use-words.ts";

/** The token stays off the screen, where others may see it. On plain HTTP, only the browser's own menu can copy it. */
export default function SecretLink({ href, roomy }: { readonly href: string; readonly roomy: boolean }): ReactNode {
  const words = useWords().guest;
  const copy = (): Promise<void> => navigator.clipboard.writeText(href).then(() => toast(words.copied));
  return (
    <span className="row">
      <a className="reference link" href={href} target="_blank" rel="noopener noreferrer">
        <ExternalLink aria-hidden />
        {words.open}
      </a>
      {roomy && isSecureContext && (
        <Button variant="quiet" icon={Copy} onClick={copy}>
          {words.copy}
        </Button>
      )}
    </span>
  );
}
