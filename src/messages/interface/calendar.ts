export const calendar = {
  today: "Today",
  previous: "Previous",
  next: "Next",
  view: "View",
  views: { month: "Month", week: "Week", day: "Day" },
  more: "{count} more",
  showOnly: "Filter by {field}",
  all: "All",
  tooMany: "Only the first {count} are shown. Choose a shorter period to see the rest.",
} as const;
