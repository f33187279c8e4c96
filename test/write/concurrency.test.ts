import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/runtime/caller.ts";
import { Refused } from "../../src/runtime/refusal.ts";
import type { Command } from "../../src/runtime/write/command.ts";
import { write } from "../../src/runtime/write/write.ts";
import { startApplication, type TestApplication } from "../support/application.ts";
import { withPostgres } from "../support/databases.ts";

// Each rule here reaches other records in its own way, and so leans on another kind of lock.
const SPECIFICATION = `
## Entities

### Site
| Field | Type | Default |
|---|---|---|
| most | integer | 10 |

### Room
| Field | Type | Options |
|---|---|---|
| site | Site | |
| keepers | many User | |
| bookings | Booking via room | |
| seats | = sum(bookings.people) | |

### Dish
| Field | Type |
|---|---|
| price | integer |

### Booking
| Field | Type | Default | Options |
|---|---|---|---|
| room | Room | | |
| people | integer | 1 | |
| dish | Dish | | |
| code | text | | unique |
| day | date | | |

### Holiday
| Field | Type |
|---|---|
| day | date |

### Badge
| Field | Type |
|---|---|
| name | text |

## Rules
| Entity | Rule | When |
|---|---|---|
| Booking | people <= room.site.most | room.site is not empty |
| Room | seats <= 12 | |
| Room | sum(bookings.dish.price) <= 20 | |
| Site | count(b in Booking where b.room.site = this) <= 3 | |
| Booking | not exists(h in Holiday where h.day = day) | |
| Badge | count(Badge) <= 1 | |
| User | count(r in Room where this in r.keepers) <= 1 | |
`;

type Step =
  | [kind: "create", entity: string, values: object]
  | [kind: "update" | "delete", entity: string, id: number, values?: object];

/** Rooms 1 and 2 are on site 1, room 3 on site 2. Bookings 1 and 2 are in room 1, and booking 3 in room 3. */
async function start(): Promise<TestApplication> {
  const world = await startApplication(SPECIFICATION, "postgres");
  const records: [string, object][] = [
    ["User", { email: "ann@example.com" }],
    ["Site", {}],
    ["Site", {}],
    ["Room", { site: 1 }],
    ["Room", { site: 1 }],
    ["Room", { site: 2 }],
    ["Room", {}],
    ["Dish", { price: 8 }],
    ["Dish", { price: 1 }],
    ["Booking", { room: 1, dish: 1 }],
    ["Booking", { room: 1 }],
    ["Booking", { room: 3 }],
  ];
  for (const [entity, values] of records) await world.create(APPLICATION, entity, { ...values });
  return world;
}

function commandOf({ entity }: TestApplication, [kind, name, third, values]: Step): Command {
  const rest = kind === "create" ? { values: third } : { id: third, values };
  return { kind, entity: entity(name), ...rest } as Command;
}

/** Runs a write up to its commit, and holds it there. */
function holdOpen(world: TestApplication, step: Step): Promise<{ backend: number; commit(): Promise<unknown> }> {
  return new Promise((held, failed) => {
    const done = write(world.app, APPLICATION, [commandOf(world, step)], {
      async alongside({ connection }) {
        const backend = Number((await connection.query("SELECT pg_backend_pid()"))[0]?.[0]);
        await new Promise<void>((release) => held({ backend, commit: () => Promise.all([release(), done]) }));
      },
    });
    done.catch(failed);
  });
}

const WAITING = "SELECT count(*) FROM pg_stat_activity WHERE $1::int = ANY(pg_blocking_pids(pid))";

const CLASHES: [string, Step, Step][] = [
  ["a path's far end and its start", ["update", "Site", 1, { most: 4 }], ["update", "Booking", 1, { people: 5 }]],
  [
    "a path's far end and a new start",
    ["update", "Site", 1, { most: 4 }],
    ["create", "Booking", { room: 2, people: 5 }],
  ],
  ["two children of one total", ["update", "Booking", 1, { people: 7 }], ["update", "Booking", 2, { people: 7 }]],
  ["a child and what children point to", ["update", "Dish", 2, { price: 13 }], ["update", "Booking", 2, { dish: 2 }]],
  ["two new grandchildren", ["create", "Booking", { room: 1 }], ["create", "Booking", { room: 2 }]],
  ["a new grandchild and a moved child", ["create", "Booking", { room: 2 }], ["update", "Room", 3, { site: 1 }]],
  [
    "two records with one unique value",
    ["update", "Booking", 1, { code: "A" }],
    ["update", "Booking", 3, { code: "A" }],
  ],
  [
    "both sides of a join by value",
    ["create", "Holiday", { day: "2027-05-01" }],
    ["update", "Booking", 3, { day: "2027-05-01" }],
  ],
  ["two records of a counted entity", ["create", "Badge", {}], ["create", "Badge", {}]],
  ["two lists with one member", ["update", "Room", 1, { keepers: [1] }], ["update", "Room", 3, { keepers: [1] }]],
  ["a deletion and a new reference", ["delete", "Room", 4], ["create", "Booking", { room: 4 }]],
];

describe.runIf(withPostgres)("writes side by side on PostgreSQL", () => {
  const bothWays = CLASHES.flatMap(([name, one, other]): [string, Step, Step][] => [
    [name, one, other],
    [`${name}, the other way round`, other, one],
  ]);

  test.each(bothWays)("the second of two writes that are each fine alone is refused: %s", async (_, first, second) => {
    const world = await start();
    await write(world.app, APPLICATION, [commandOf(world, second)], { dryRun: true });
    const { commit, backend } = await holdOpen(world, first);
    let ended = false;
    const outcome = write(world.app, APPLICATION, [commandOf(world, second)])
      .catch((error) => error)
      .finally(() => {
        ended = true;
      });
    const waits = async () => ended || Number((await world.app.database.query(WAITING, [backend]))[0]?.[0]) > 0;
    await expect.poll(waits, { timeout: 20_000, interval: 10 }).toBe(true);
    await commit();
    expect(await outcome).toBeInstanceOf(Refused);
    expect((await outcome).faults[0].code).toMatch(/RULE_BROKEN|NOT_UNIQUE|IN_USE|INVALID_VALUE/);
  });

  test.each<[string, Step, Step]>([
    ["bookings on different sites", ["update", "Booking", 1, { people: 2 }], ["update", "Booking", 3, { people: 2 }]],
    ["new bookings on different sites", ["create", "Booking", { room: 2 }], ["create", "Booking", { room: 3 }]],
    ["different unique values", ["update", "Booking", 1, { code: "A" }], ["update", "Booking", 3, { code: "B" }]],
    ["readers of one record", ["update", "Booking", 2, { dish: 2 }], ["update", "Booking", 3, { dish: 2 }]],
  ])("one write finishes while another is open: %s", async (_, first, second) => {
    const world = await start();
    const { commit } = await holdOpen(world, first);
    expect(await write(world.app, APPLICATION, [commandOf(world, second)])).toMatchObject([{ id: expect.any(Number) }]);
    await commit();
  });
});
