import { useWords } from "../words/use-words.ts";
import "./bell.css";
import { useMutation } from "@tanstack/react-query";
import { Bell as BellIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { markNotificationRead, useNotifications } from "../data/notifications.ts";
import { Timestamp } from "../fields/values/value-views.tsx";
import { Button } from "../kit/button.tsx";
import { ErrorNotice, Loading } from "../kit/feedback.tsx";
import { Popover } from "../kit/popover.tsx";

const MOST_COUNTED = 99;

export function Bell(): ReactNode {
  const [{ data }, words] = [useNotifications(), useWords().notifications];
  const unread = data?.unread ?? 0;
  return (
    <div className="bell">
      <Popover label={words.title} button={{ variant: "quiet", icon: BellIcon, "aria-label": words.bell({ unread }) }}>
        {(close) => <NotificationList onFollow={close} />}
      </Popover>
      {unread > 0 && (
        <span className="bell-count numeric" aria-hidden>
          {unread > MOST_COUNTED ? `${MOST_COUNTED}+` : unread}
        </span>
      )}
    </div>
  );
}

function NotificationList({ onFollow }: { readonly onFollow: () => void }): ReactNode {
  const [words, query] = [useWords().notifications, useNotifications()];
  const { mutate: markRead, error: markingError } = useMutation({ mutationFn: markNotificationRead });
  const { items = [], unread = 0 } = query.data ?? {};
  const [newest] = items;
  return (
    <section className="notifications" aria-label={words.title}>
      <div className="notifications-head">
        <strong>{words.title}</strong>
        {newest && unread > 0 && (
          <Button variant="quiet" onClick={() => markRead({ id: newest.id, earlier: true })}>
            {words.markAll}
          </Button>
        )}
      </div>
      {query.isPending && <Loading />}
      <ErrorNotice error={query.error ?? markingError} />
      {query.isSuccess && items.length === 0 && <p className="muted">{words.none}</p>}
      {items.map(({ id, subject, at, read, link }) => (
        <Link
          key={id}
          to={link ?? "/"}
          className="menu-item notification"
          onClick={() => {
            if (!read) markRead({ id });
            onFollow();
          }}
        >
          <span>{subject}</span>
          {!read && <span className="notification-dot" role="img" aria-label={words.unread} />}
          <Timestamp className="caption" at={at} />
        </Link>
      ))}
    </section>
  );
}
