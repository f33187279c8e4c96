import { useMutation } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../../api/failure.ts";
import { refreshData } from "../../api/queries.ts";
import { request } from "../../api/request.ts";
import { useApp } from "../../app/app-context.ts";
import { Button } from "../../components/button.tsx";
import { useToast } from "../../components/toasts.tsx";
import { adminWords } from "../../words/admin.ts";
import { useTranslated, useWords } from "../../words/use-words.ts";

export function RetryButton({ path }: { readonly path: string }): ReactNode {
  const [{ isAdmin }, toast, common, words] = [useApp(), useToast(), useWords(), useTranslated(adminWords).calls];
  const { mutate, isPending } = useMutation({
    mutationFn: () => request("POST", path, { body: {} }),
    onSuccess: () => toast(words.retried),
    onError: (error) => toast(messageOf(error, common), "failure"),
    onSettled: refreshData,
  });
  if (!isAdmin) return null;
  return (
    <div>
      <Button icon={RotateCw} disabled={isPending} onClick={() => mutate()}>
        {words.retry}
      </Button>
    </div>
  );
}
