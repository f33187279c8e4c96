import type { Input } from "../../src/expr/json.ts";
import { specification } from "./support.ts";

// A specification as data, and the ways in which people change one. A `key` stays with a thing through its renames.

export interface Choice {
  name: string;
  was: string[];
}

export interface FieldSketch extends Choice {
  readonly key: number;
  type: string;
  choices: Choice[];
  /** The key of the entity that a reference points to. */
  target: number;
}

export interface EntitySketch extends Choice {
  readonly key: number;
  fields: FieldSketch[];
}

const INPUTS: Record<string, readonly Input[]> = {
  text: ["12", "12.5", "007", "2027-03-01", "Ünïcode 😀", "true", "a@example.com", "1"],
  "long text": ["-3", "two\nlines", "2027-03-01T09:30:00.000Z"],
  email: ["a@example.com"],
  integer: [0, 1, 2, -7, Number.MAX_SAFE_INTEGER],
  "decimal(1)": ["0.5", "3", "99999999999999999.9"],
  "decimal(4)": ["1.2345", "2.5", "1"],
  money: ["89.90", "-1", "0"],
  boolean: [true, false],
  date: ["2027-03-01", "0001-01-01"],
  datetime: ["2027-03-01T00:00:00Z", "2027-03-01T09:30:15.250Z"],
  one: [1, 2],
  many: [[1], [1, 2]],
};

const TYPES = [...Object.keys(INPUTS), "one of", "some of"];

export class Sketch {
  readonly entities: EntitySketch[] = [];
  /** The choices that the last change renamed, old to new. No two fields share a choice's name. */
  readonly renamedChoices = new Map<string, string>();
  readonly #random: () => number;
  #keys = 0;

  constructor(random: () => number) {
    this.#random = random;
    for (const key of [this.#keys++, this.#keys++]) this.entities.push({ key, name: `E${key}`, was: [], fields: [] });
    for (const entity of this.entities) for (let count = 0; count < 5; count++) this.#addField(entity);
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.#random() * items.length)] as Item;
  }

  inputFor({ type, choices }: FieldSketch): Input {
    const names = choices.map(({ name }) => name);
    const inputs = type === "one of" ? names : (INPUTS[type] ?? [names, names.slice(0, 1)]);
    return this.pick(type === "boolean" ? inputs : [null, ...inputs]);
  }

  source(): string {
    const formerly = ({ name, was }: Choice) => (was.length === 0 ? name : `${name} (was ${was.join(", ")})`);
    const typeOf = ({ type, choices, target }: FieldSketch): string => {
      if (type.endsWith(" of")) return `${type} ${choices.map(formerly).join(", ")}`;
      const entity = this.entities.find(({ key }) => key === target)?.name;
      return type === "one" ? `${entity}` : type === "many" ? `many ${entity}` : type;
    };
    const row = (field: FieldSketch) =>
      `${field.name} | ${typeOf(field)} | | ${field.was.map((name) => `was ${name}`)}`;
    return specification({
      entities: Object.fromEntries(this.entities.map((entity) => [formerly(entity), entity.fields.map(row)])),
    });
  }

  /** Makes a few changes at once, each to another field. Earlier `was` options stay where they still compile. */
  change(): void {
    this.renamedChoices.clear();
    const untouched = new Set(this.entities.flatMap(({ fields }) => fields));
    for (let count = 0; count < 4; count++) {
      const entity = this.pick(this.entities);
      const [field, other] = entity.fields.filter((one) => untouched.has(one) && this.#random() < 0.7);
      if (field === undefined || other === undefined) {
        this.#addField(entity);
        continue;
      }
      for (const one of [field, other]) untouched.delete(one);
      this.pick(this.#changes(entity, field, other))();
    }
    const renamed = this.pick([...this.entities, undefined, undefined]);
    if (renamed) Object.assign(renamed, { was: [...renamed.was, renamed.name], name: `E${this.#keys++}` });
  }

  #changes(entity: EntitySketch, field: FieldSketch, other: FieldSketch): (() => unknown)[] {
    const retype = () => Object.assign(field, { type: this.pick(TYPES) });
    const rename = () => this.#rename(entity, [field], [`f${this.#keys++}`]);
    return [
      retype,
      retype,
      rename,
      () => [retype(), rename()],
      () => !field.was.includes(other.name) && this.#rename(entity, [field, other], [other.name, field.name]),
      () => this.#addField(entity),
      () => this.#remove(entity, field),
      () => this.#changeChoices(field),
    ];
  }

  #rename(entity: EntitySketch, fields: readonly FieldSketch[], names: readonly string[]): void {
    const isSwapped = ({ was }: FieldSketch) => entity.fields.some(({ name }) => was.includes(name));
    // The `was` of an earlier swap names a field that is in use, so that pair is left as it is.
    if (fields.some(isSwapped)) return;
    for (const [index, field] of fields.entries()) Object.assign(field, { was: [field.name], name: names[index] });
  }

  #remove(entity: EntitySketch, field: FieldSketch): void {
    entity.fields = entity.fields.filter((one) => one !== field);
  }

  #changeChoices(field: FieldSketch): void {
    const [first, second, ...rest] = field.choices;
    if (!field.type.endsWith(" of") || first === undefined || second === undefined) return;
    const kept = this.pick([[first], [first, second]]);
    const name = `C${this.#keys++}`;
    for (const choice of kept) this.renamedChoices.set(choice.name, name);
    field.choices = [{ name, was: kept.map((choice) => choice.name) }, ...rest, { name: `C${this.#keys++}`, was: [] }];
  }

  #addField(entity: EntitySketch): void {
    const key = this.#keys++;
    const choices = [1, 2, 3].map(() => ({ name: `C${this.#keys++}`, was: [] }));
    const type = this.pick([...TYPES, "one of", "some of", "text"]);
    entity.fields.push({ key, name: `f${key}`, was: [], type, choices, target: this.pick(this.entities).key });
  }
}
