import { useMutation, useQuery } from "@tanstack/react-query";
import type { Notifications } from "../../protocol/wire.ts";
import { DATA, queryClient } from "../api/queries.ts";
import { request } from "../api/request.ts";

export interface Inbox extends Notifications {
  /** With `earlier`, all up to this one. */
  markRead(which: { id: number; earlier?: boolean }): void;
}

const queryKey = [DATA, "notifications"];

export function useNotifications(): Inbox {
  const { data } = useQuery({
    queryKey,
    queryFn: ({ signal }) => request<Notifications>("GET", "/notifications", { signal }),
  });
  const { mutate } = useMutation({
    mutationFn: ({ id, earlier }: { id: number; earlier?: boolean }) =>
      request("POST", `/notifications/${id}/read`, { query: { earlier }, body: {} }),
    onSuccess: () => queryClient.invalidateQueries({ queryKey }),
  });
  return { items: data?.items ?? [], unread: data?.unread ?? 0, markRead: mutate };
}
