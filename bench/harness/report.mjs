import { settings } from "./settings.mjs";

export const atLeast = (bound) => ({ text: `≥ ${bound}`, holds: (ratio) => ratio >= bound });
export const atMost = (bound) => ({ text: `≤ ${bound}`, holds: (ratio) => ratio <= bound });

function median(numbers) {
  const sorted = numbers.toSorted((left, right) => left - right);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Takes both figures in each round, in changing order, after a round that only warms up. */
export async function inTurns(measureOne, measureOther) {
  const pairs = [];
  for (let round = 0; round <= settings.rounds; round++) {
    const pair = [];
    for (const side of round % 2 ? [1, 0] : [0, 1]) pair[side] = await [measureOne, measureOther][side]();
    if (round > 0) pairs.push(pair);
  }
  return pairs;
}

const shown = (figure) => figure.toLocaleString("en", { maximumSignificantDigits: 3 });

/** Prints a row, and says whether its bar holds. The ratio is the median of the rounds' own, so that drift cancels out. */
export function report(measure, unit, pairs, bar) {
  const ratios = pairs.map(([one, other]) => one / other);
  const ratio = median(ratios);
  const figures = [0, 1].map((side) => `${shown(median(pairs.map((pair) => pair[side])))} ${unit}`);
  const range = `${Math.min(...ratios).toFixed(2)}–${Math.max(...ratios).toFixed(2)}`;
  const verdict = bar.holds(ratio) ? bar.text : `${bar.text}, missed`;
  console.log(`| ${[measure, ...figures, `${ratio.toFixed(2)} (${range})`, verdict].join(" | ")} |`);
  if (!bar.holds(ratio)) process.exitCode = 1;
  return bar.holds(ratio);
}

/** Prints a row that has no figures, since a request failed. */
export function reportFailure(measure, bar) {
  console.log(`| ${measure} | | | failed | ${bar.text}, missed |`);
  process.exitCode = 1;
}

/** Prints a row of figures, each of which may come with a bar. */
export function reportFigures(measure, ...figures) {
  const cells = figures.map(([figure, bar]) => {
    if (bar?.holds(figure) ?? true) return shown(figure);
    process.exitCode = 1;
    return `${shown(figure)}, missed ${bar.text}`;
  });
  console.log(`| ${[measure, ...cells].join(" | ")} |`);
}

export function beginTable(title, one, other) {
  console.log(`\n| ${title} | ${one} | ${other} | Ratio | Bar |\n|---|---|---|---|---|`);
}
