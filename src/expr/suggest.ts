/** Nobody mistypes a name this long, and comparing costs the square of the length. */
const LONGEST_NAME = 64;

/** "Did you mean `amount`?", if one of the names is close enough to be what was meant. */
export function suggest(written: string, names: Iterable<string>): string | undefined {
  const name = closest(written, names);
  return name === undefined ? undefined : `Did you mean \`${name}\`?`;
}

/** The name with the fewest differences, ignoring letter case, spaces and underscores. The first wins a tie. */
export function closest(written: string, names: Iterable<string>): string | undefined {
  if (written.length > LONGEST_NAME) return undefined;
  const wanted = skeleton(written);
  let best: string | undefined;
  let allowed = wanted.length < 3 ? 0 : Math.round(wanted.length / 3);
  for (const name of names) {
    const candidate = skeleton(name);
    if (name === written || Math.abs(candidate.length - wanted.length) > allowed) continue;
    const distance = editDistance(wanted, candidate);
    if (distance <= allowed) [best, allowed] = [name, distance - 1];
  }
  return best;
}

const skeleton = (name: string): string[] => [...name.toLowerCase().replace(/[_ ]/g, "")];

/** Insertions, deletions, substitutions and swaps of neighbours each count once. */
function editDistance(left: readonly string[], right: readonly string[]): number {
  const rows = [Array.from({ length: right.length + 1 }, (_, column) => column)];
  const cost = (row: number, column: number): number => rows[row]?.[column] ?? Number.POSITIVE_INFINITY;
  for (let row = 1; row <= left.length; row++) {
    const costs = [row];
    rows.push(costs);
    for (let column = 1; column <= right.length; column++) {
      const swapped = left[row - 1] === right[column - 2] && left[row - 2] === right[column - 1];
      costs.push(
        Math.min(
          cost(row - 1, column) + 1,
          cost(row, column - 1) + 1,
          cost(row - 1, column - 1) + Number(left[row - 1] !== right[column - 1]),
          swapped ? cost(row - 2, column - 2) + 1 : Number.POSITIVE_INFINITY,
        ),
      );
    }
  }
  return cost(left.length, right.length);
}
