import type { Definition, EntityShape, FieldShape, Shape, TimerShape } from "./shape.ts";

/** How the specification's shape differs from the stored one, in plain words. None if the data fits as it is. */
export const differencesBetween = (stored: Shape, wanted: Shape): string[] => [
  ...compared(stored.entities, wanted.entities, (name) => `the entity ${name}`, entityDifferences),
  ...comingsAndGoings(stored.roles, wanted.roles, (name) => `the role ${name}`),
];

type Naming = (name: string) => string;

const comingsAndGoings = (stored: readonly string[], wanted: readonly string[], naming: Naming): string[] => [
  ...wanted.filter((name) => !stored.includes(name)).map((name) => `${naming(name)} is new`),
  ...stored.filter((name) => !wanted.includes(name)).map((name) => `${naming(name)} is gone`),
];

function compared<Item extends { readonly name: string }>(
  stored: readonly Item[],
  wanted: readonly Item[],
  naming: Naming,
  differences: (stored: Item, wanted: Item, subject: string) => string[],
): string[] {
  const before = new Map(stored.map((item) => [item.name, item]));
  const names = wanted.map(({ name }) => name);
  return [
    ...comingsAndGoings([...before.keys()], names, naming),
    ...wanted.flatMap((item) => {
      const old = before.get(item.name);
      return old === undefined ? [] : differences(old, item, naming(item.name));
    }),
  ];
}

const entityDifferences = (stored: EntityShape, wanted: EntityShape): string[] => [
  ...compared(stored.fields, wanted.fields, (name) => `the stored field ${wanted.name}.${name}`, fieldDifferences),
  ...comingsAndGoings(stored.states, wanted.states, (name) => `the state ${name} of ${wanted.name}`),
  ...compared(stored.timers, wanted.timers, (name) => `the timer "${name}" of ${wanted.name}`, timerDifferences),
];

function fieldDifferences(stored: FieldShape, wanted: FieldShape, subject: string): string[] {
  const [was, is] = [kindOf(stored), kindOf(wanted)];
  if (was !== is) return [`${subject} was ${was} and is now ${is}`];
  const became = (quality: "required" | "searchable") =>
    stored[quality] === wanted[quality] ? [] : [`${subject} is ${wanted[quality] ? "now" : "no longer"} ${quality}`];
  return [
    ...comingsAndGoings(stored.choices ?? [], wanted.choices ?? [], (name) => `the choice "${name}" of ${subject}`),
    ...became("required"),
    ...became("searchable"),
    ...redefinition(stored.serial, wanted.serial, subject, "is numbered differently"),
    ...redefinition(stored.computed, wanted.computed, subject, "is computed differently"),
  ];
}

function kindOf({ type, places, serial, computed }: FieldShape): string {
  if (serial !== undefined) return "a serial";
  const written = places === undefined || type === "integer" ? type : `${type}(${places})`;
  return `${computed === undefined ? "" : "computed as "}\`${written}\``;
}

const timerDifferences = (stored: TimerShape, wanted: TimerShape, subject: string): string[] => [
  ...redefinition(stored, wanted, subject, "fires at other moments"),
  ...(String(stored.states) === String(wanted.states) ? [] : [`${subject} runs in other states`]),
];

function redefinition(
  stored: Definition | undefined,
  wanted: Definition | undefined,
  subject: string,
  change: string,
): string[] {
  if (stored?.text !== wanted?.text) return [`${subject} ${change}`];
  if (stored?.timeZone === wanted?.timeZone) return [];
  return [`${subject} followed the time zone ${stored?.timeZone} and now follows ${wanted?.timeZone}`];
}
