export const board = {
  search: "Search the board",
  empty: "Nothing on this board yet",
  noMatch: "Nothing matches this search",
  move: "Move {card}",
  moveTo: "Move to",
  moved: "{card} is now in {column}",
  whichAction: "Move to {column}",
  severalActions: "More than one action leads there.",
  noWay: "You cannot move this from {from} to {to}.",
  leadsElsewhere: "“{action}” would move this to {column}.",
  cannotChange: "You cannot change “{field}” here.",
  nowhere: "You cannot move this at the moment.",
} as const;
