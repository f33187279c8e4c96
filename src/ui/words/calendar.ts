import type { Translations } from "./use-words.ts";

const en = {
  today: "Today",
  previous: "Previous",
  next: "Next",
  view: "View",
  views: { month: "Month", week: "Week", day: "Day" },
  more: (count: string) => `${count} more`,
  showOnly: (field: string) => `Filter by ${field}`,
  all: "All",
  tooMany: (count: string) => `Only the first ${count} are shown. Choose a shorter period to see the rest.`,
};

export const calendarWords: Translations<typeof en> = {
  en,
  de: {
    today: "Heute",
    previous: "Zurück",
    next: "Weiter",
    view: "Ansicht",
    views: { month: "Monat", week: "Woche", day: "Tag" },
    more: (count) => `${count} weitere`,
    showOnly: (field) => `Nach „${field}“ filtern`,
    all: "Alle",
    tooMany: (count) => `Nur die ersten ${count} werden angezeigt. Wählen Sie einen kürzeren Zeitraum.`,
  },
};
