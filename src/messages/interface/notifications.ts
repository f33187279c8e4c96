export const notifications = {
  title: "Notifications",
  bell: "{unread, plural, =0 {Notifications} other {Notifications, # unread}}",
  none: "Nothing new.",
  unread: "Unread",
  markAll: "Mark all as read",
} as const;
