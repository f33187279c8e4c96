import { text } from "node:stream/consumers";
import { type Command, InvalidArgumentError } from "commander";
import type { InputObject } from "../expr/json.ts";
import { USER } from "../expr/tree.ts";
import type { Model } from "../model/model.ts";
import { ANYONE, MEMBER } from "../model/permissions.ts";
import { CommandFailure } from "./failure.ts";
import { addStorageOptions, openStorage, type StorageOptions } from "./storage.ts";

interface AddOptions extends StorageOptions {
  readonly name?: string;
  readonly role?: readonly string[];
  readonly set?: readonly Setting[];
  readonly json?: boolean;
}

type Setting = readonly [field: string, value: string];

export function registerUser(program: Command): void {
  const add = program
    .command("user")
    .description("manage accounts")
    .command("add")
    .description("create an account and print its id")
    .argument("<spec>", "the specification, a Markdown file")
    .argument("<email>", "the address to sign in with")
    .option("--name <name>", "the person's name (default: the address up to the @)")
    .option("--role <role>", "a role to give; repeat it for several", (role, roles: string[] = []) => [...roles, role])
    .option("--set <field=value>", "a field that the specification adds to User; repeat it for several", addSetting)
    .requiredOption("--password-stdin", "read the password from standard input")
    .option("--json", "print the id as JSON");
  addStorageOptions(add).action(addUser);
}

function addSetting(pair: string, earlier: readonly Setting[] = []): Setting[] {
  const at = pair.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("Write it as field=value.");
  return [...earlier, [pair.slice(0, at), pair.slice(at + 1)]];
}

async function addUser(path: string, email: string, options: AddOptions): Promise<void> {
  const [{ loadModel }, { readSettings, standardErrorLog, systemClock }, { openApplication }, { createAccount }] =
    await Promise.all([
      import("./specification-file.ts"),
      import("./environment.ts"),
      import("../runtime/setup/open.ts"),
      import("../runtime/accounts/create-account.ts"),
    ]);
  const model = await loadModel(path);
  const roles = givenRoles(model, options.role ?? []);
  const account = {
    email,
    name: options.name,
    roles,
    values: valuesOf(model, options),
    password: await readPassword(),
  };
  const database = await openStorage(path, options);
  try {
    const { settings } = readSettings(model);
    const app = await openApplication({ model, database, clock: systemClock, log: standardErrorLog(), settings });
    const id = await createAccount(app, account);
    process.stdout.write(`${JSON.stringify(options.json ? { id } : id)}\n`);
  } finally {
    await database.close();
  }
}

/** Every account holds `Anyone` and `Member` without being given them. */
function givenRoles(model: Model, asked: readonly string[]): string[] {
  const known = [...model.roles.keys()].filter((role) => role !== ANYONE && role !== MEMBER);
  const unknown = asked.find((role) => !model.roles.has(role));
  if (unknown !== undefined) throw new CommandFailure(`There is no role ${unknown}. There are: ${known.join(", ")}.`);
  return known.filter((role) => asked.includes(role));
}

/** The API takes every value as a string, except booleans and lists. */
function valuesOf(model: Model, { set = [] }: AddOptions): InputObject {
  const entries = set.map(([field, value]) => {
    const kind = model.entities.get(USER)?.fields.get(field)?.type.kind;
    if (kind === "boolean" && (value === "true" || value === "false")) return [field, value === "true"];
    return [field, kind === "list" ? value.split(",").filter(Boolean) : value];
  });
  return Object.fromEntries(entries);
}

/** The line break that `echo` adds is not part of it. */
async function readPassword(): Promise<string> {
  if (process.stdin.isTTY) {
    throw new CommandFailure('Pipe the password in, so that it is not shown: printf %s "$PASSWORD" | ninefold …', 2);
  }
  return (await text(process.stdin)).replace(/\r?\n$/, "");
}
