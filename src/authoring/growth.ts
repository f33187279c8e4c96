import { type ColumnOf, FIELDS, GRANTS, SCREENS, SECTIONS, type SectionKind } from "../compiler/markdown/layouts.ts";
import { labelOf, slugOf } from "../expr/label.ts";
import type { Model } from "../model/model.ts";
import { ADMIN } from "../model/permissions.ts";
import { Amendment, type Cells } from "./amendment.ts";

/** Adds to a specification that compiles, under names that it does not use, and so that the author sees what is new. */
export class Growth extends Amendment {
  /** As it was before. */
  readonly model: Model;

  constructor(model: Model) {
    super(model.source);
    this.model = model;
  }

  isOpen({ number }: SectionKind): boolean {
    return this.model.open.includes(number);
  }

  /** `wanted`, or else the same with the lowest number that makes it none of these, in any letter case. */
  unused(wanted: string, taken: Iterable<string>, joint = "_"): string {
    const lower = new Set([...taken].map((name) => name.toLowerCase()));
    let name = wanted;
    for (let number = 2; lower.has(name.toLowerCase()); number++) name = `${wanted}${joint}${number}`;
    return name;
  }

  /** For an entity or a role. A former name is taken too. */
  unusedTitle(wanted: string): string {
    const named = [...this.model.entities.values(), ...this.model.roles.values()];
    const taken = named.flatMap(({ name, was }) => [name, ...was]);
    return this.unused(wanted, taken, "");
  }

  /** For a constant or an error. */
  unusedCode(wanted: string): string {
    const { constants, errors } = this.model;
    return this.unused(wanted.toUpperCase().replaceAll("-", "_"), [...constants.keys(), ...errors.keys()]);
  }

  /** With the list and the rights that open sections would give it by themselves. */
  addEntity(name: string, fields: readonly Cells<ColumnOf<typeof FIELDS>>[]): void {
    this.addRows(FIELDS, fields, name);
    if (!this.isOpen(SECTIONS.screens)) this.addScreen("list", name);
    if (!this.isOpen(SECTIONS.permissions)) this.addRows(GRANTS, [{ Role: ADMIN, May: "all", Entity: name }]);
  }

  addScreen(kind: "list" | "board" | "count", entity: string): void {
    const routes = this.model.panels.map(({ route }) => route);
    const Route = this.unused(`/${slugOf(entity)}-${kind}`, routes, "-");
    this.addRows(SCREENS, [{ Route, Title: `${labelOf(entity)} ${kind}`, Shows: `${kind} of ${entity}` }]);
  }
}
