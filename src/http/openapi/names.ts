/**
 * A schema's name or an operation's id. OpenAPI allows only ASCII there, so any other character is spelt by its
 * number: `Büro` is `B-u00fcro`. No name in a specification has a dot or a hyphen, so different parts never give the
 * same identifier, and none depends on what else the specification holds.
 */
export const identifier = (...parts: readonly string[]): string =>
  parts.map((part) => part.replace(/\W/g, spelt)).join(".");

const spelt = (character: string): string => `-u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** The name of a schema that every application has. The prefix leaves `File` and `Problem` free for entities. */
export const sharedName = (name: string): string => identifier("Api", name);
