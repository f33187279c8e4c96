import type { Translations } from "./use-words.ts";

const en = {
  title: "Notifications",
  bell: (unread: number) => (unread === 0 ? "Notifications" : `Notifications, ${unread} unread`),
  none: "Nothing new.",
  unread: "Unread",
  markAll: "Mark all as read",
};

export const notificationWords: Translations<typeof en> = {
  en,
  de: {
    title: "Benachrichtigungen",
    bell: (unread) => (unread === 0 ? "Benachrichtigungen" : `Benachrichtigungen, ${unread} ungelesen`),
    none: "Nichts Neues.",
    unread: "Ungelesen",
    markAll: "Alle als gelesen markieren",
  },
};
