import { type Command, InvalidArgumentError } from "commander";
import { closest } from "../../expr/suggest.ts";
import { CommandFailure } from "../../host/failure.ts";
import type { Entity } from "../../model/entity.ts";
import type { Model } from "../../model/model.ts";

/** By its name, or in kebab-case as routes have it. */
export function entityCalled(model: Model, written: string): Entity {
  const name = written.normalize("NFC");
  const entity = model.entities.get(name) ?? [...model.entities.values()].find(({ slug }) => slug === name);
  if (entity !== undefined) return entity;
  const likely = closest(name, model.entities.keys());
  const hint =
    likely === undefined ? `There are: ${[...model.entities.keys()].join(", ")}.` : `Did you mean ${likely}?`;
  throw new CommandFailure(`There is no entity ${name}. ${hint}`);
}

/** A command whose first argument is the specification. */
export const specCommand = (parent: Command, name: string, description: string): Command =>
  parent.command(name).description(description).argument("<spec>", "the specification, a Markdown file");

export const addStorageOptions = (command: Command): Command =>
  command
    .option(
      "--data <directory>",
      "where SQLite keeps the data (default: $NINEFOLD_DATA, or NAME.data beside the specification)",
    )
    .option("--database <url>", "a postgres:// URL to use instead (default: $DATABASE_URL)");

/** Has Commander report what the parser refuses as a mistake in the arguments. */
export const checked =
  <Value>(parse: (text: string) => Value) =>
  (text: string): Value => {
    try {
      return parse(text);
    } catch (error) {
      throw error instanceof RangeError ? new InvalidArgumentError(error.message) : error;
    }
  };

export const wholeNumber =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
