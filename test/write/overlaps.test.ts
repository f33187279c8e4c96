import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/runtime/caller.ts";
import { Refused } from "../../src/runtime/refusal.ts";
import type { Command } from "../../src/runtime/write/command.ts";
import { write } from "../../src/runtime/write/write.ts";
import { codesOf, startApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";

const WITHOUT_RULE = `
## Entities

### Slot
| Field | Type |
|---|---|
| starts | integer |
| ends | integer |
| open | boolean |
`;

const WITH_RULE = `${WITHOUT_RULE}
## Rules
| Entity | Rule | When |
|---|---|---|
| Slot | no_overlap(starts, ends) | open |
`;

const SLOTS = 6;

const slot = fc
  .record({ starts: fc.nat(40), length: fc.oneof(fc.integer({ min: -1, max: 3 }), fc.nat(25)), open: fc.nat(5) })
  .map(({ starts, length, open }) => ({ starts, ends: starts + length, open: open > 0 }));

function overlap(slots): boolean {
  const covered = slots.filter(({ starts, ends, open }) => open && starts < ends);
  return covered.some((one) =>
    covered.some((other) => one !== other && one.starts < other.ends && other.starts < one.ends),
  );
}

describe.each(engines)("no_overlap on %s", (engine) => {
  test("asking only each changed record's neighbour refuses exactly the batches that leave an overlap", async () => {
    const { app, entity, create } = await startApplication(WITH_RULE, engine);
    expect(app.overlapsRuledOut).toBe(true);
    for (let count = 0; count < SLOTS; count++) await create(APPLICATION, "Slot");
    let stored = Array.from({ length: SLOTS }, () => ({}));
    const outcomes = new Set<boolean>();
    const batches = fc.array(fc.tuple(fc.nat(SLOTS - 1), slot), { minLength: 1, maxLength: 4 });
    for (const batch of fc.sample(batches, { seed: 3, numRuns: 200 })) {
      const next = batch.reduce((slots, [index, values]) => slots.with(index, values), stored);
      const commands = batch.map(
        ([index, values]): Command => ({ kind: "update", entity: entity("Slot"), id: index + 1, values }),
      );
      const refusal = await write(app, APPLICATION, commands).catch((error) => error);
      expect(refusal instanceof Refused, JSON.stringify(next)).toBe(overlap(next));
      outcomes.add(overlap(next));
      if (!overlap(next)) stored = next;
    }
    expect(outcomes.size).toBe(2);
  });

  test("an interval that held another before the rule came still keeps new ones out", async () => {
    const old = await startApplication(WITHOUT_RULE, engine);
    await old.create(APPLICATION, "Slot", { starts: 0, ends: 100, open: true });
    await old.create(APPLICATION, "Slot", { starts: 10, ends: 20, open: true });
    const relabelled = `${WITH_RULE}| Slot | starts != 77 | |\n`;
    for (const source of [WITH_RULE, WITH_RULE, relabelled]) {
      const { create } = await startApplication(source, old.app.database);
      expect(await codesOf(create(APPLICATION, "Slot", { starts: 5, ends: 8, open: true }))).toEqual(["RULE_BROKEN"]);
    }
    await (await startApplication(relabelled, old.app.database)).remove(APPLICATION, "Slot", 2);
    expect((await startApplication(WITH_RULE, old.app.database)).app.overlapsRuledOut).toBe(true);
  });
});
