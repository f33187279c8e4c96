import { type Command, Option } from "commander";
import { DATE_ORDERS, DECIMAL_MARKS } from "../../features/import/input/options.ts";
import { wholeNumber } from "./arguments.ts";

export const repeated = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

/** A flag for each of the `FileOptions`. */
export const addFileOptions = (command: Command): Command =>
  command
    .addOption(new Option("--date-order <order>", "how to read 03/04/2026").choices(DATE_ORDERS))
    .addOption(new Option("--decimal <mark>", "how to read 1.234").choices(DECIMAL_MARKS))
    .option("--years-from <year>", "the earliest year that two digits stand for", wholeNumber(1000, 9900))
    .option("--encoding <name>", "such as windows-1250 (default: found out)")
    .option("--delimiter <character>", "such as ; or tab (default: found out)", (text) =>
      /^(tab|\\t)$/.test(text) ? "\t" : text,
    )
    .option("--sheet <name>", "the sheet of a workbook (default: the one that fits best)")
    .option("--header-row <number>", "the row with the headers, or 0 for none (default: found out)", wholeNumber(0, 50))
    .option("--first-row <number>", "the first row with data", wholeNumber(1, 1_000_000_000))
    .option("--last-row <number>", "the last row with data", wholeNumber(1, 1_000_000_000))
    .option("--empty <text>", "what stands for no number or date, such as NA; repeat it for several", repeated)
    .addOption(new Option("--short-rows <how>", "take the cells that a CSV row lacks for empty").choices(["fill"]));
