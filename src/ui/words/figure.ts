import type { Translations } from "./use-words.ts";

const en = {
  nothing: "Nothing to show yet",
  earlier: "Earlier",
  later: "Later",
  asTable: "Show as a table",
  asChart: "Show as a chart",
  weekOf: (day: string) => `Week of ${day}`,
};

export const figureWords: Translations<typeof en> = {
  en,
  de: {
    nothing: "Noch keine Daten",
    earlier: "Früher",
    later: "Später",
    asTable: "Als Tabelle anzeigen",
    asChart: "Als Diagramm anzeigen",
    weekOf: (day) => `Woche ab ${day}`,
  },
};
