import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useApp } from "../../data/app-context.ts";
import { refreshData } from "../../data/queries.ts";
import { request } from "../../data/request.ts";
import { refreshApp } from "../../data/session.ts";
import { Button } from "../../kit/button.tsx";
import { ErrorNotice, Notice } from "../../kit/feedback.tsx";
import { useWords } from "../../words/use-words.ts";

/** An Admin has only the rights that are granted, but may take any role. */
export function MissingRoles(): ReactNode {
  const [{ account, missingRoles }, words] = [useApp(), useWords().home];
  const { mutate, isPending, error } = useMutation({
    async mutationFn(role: string) {
      const path = `/records/user/${account?.id}`;
      const { roles, version } = await request<{ roles: string[]; version: number }>("GET", path);
      await request("PATCH", path, { body: { roles: [...new Set([...roles, role])] }, version });
      await refreshApp();
      await refreshData();
    },
  });
  if (missingRoles.length === 0) return null;
  return (
    <>
      <Notice tone="blue">
        {missingRoles.map(({ name, label: role }) => (
          <div key={name} className="row">
            <p>{words.roleMissing({ role })}</p>
            <Button disabled={isPending} onClick={() => mutate(name)}>
              {words.takeRole({ role })}
            </Button>
          </div>
        ))}
      </Notice>
      <ErrorNotice error={error} />
    </>
  );
}
