import type { Translations } from "./use-words.ts";

const en = {
  search: "Search the board",
  empty: "Nothing on this board yet",
  noMatch: "Nothing matches this search",
  move: (card: string) => `Move ${card}`,
  moveTo: "Move to",
  moved: (card: string, column: string) => `${card} is now in ${column}`,
  whichAction: (column: string) => `Move to ${column}`,
  severalActions: "More than one action leads there.",
  noWay: (from: string, to: string) => `You cannot move this from ${from} to ${to}.`,
  leadsElsewhere: (action: string, column: string) => `“${action}” would move this to ${column}.`,
  cannotChange: (field: string) => `You cannot change “${field}” here.`,
  nowhere: "You cannot move this at the moment.",
};

export type BoardWords = typeof en;

export const boardWords: Translations<BoardWords> = {
  en,
  de: {
    search: "Board durchsuchen",
    empty: "Dieses Board ist noch leer",
    noMatch: "Die Suche hat keine Treffer",
    move: (card) => `${card} verschieben`,
    moveTo: "Verschieben nach",
    moved: (card, column) => `${card} liegt jetzt unter „${column}“`,
    whichAction: (column) => `Nach „${column}“ verschieben`,
    severalActions: "Mehrere Aktionen führen dorthin.",
    noWay: (from, to) => `Sie können dies nicht von „${from}“ nach „${to}“ verschieben.`,
    leadsElsewhere: (action, column) => `„${action}“ würde dies nach „${column}“ verschieben.`,
    cannotChange: (field) => `Sie können „${field}“ hier nicht ändern.`,
    nowhere: "Sie können dies zurzeit nicht verschieben.",
  },
};
