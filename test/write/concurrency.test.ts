import { beforeAll, describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { autocommit } from "../../src/engine/context/ports.ts";
import { write } from "../../src/engine/write/write.ts";
import { fieldNamed } from "../../src/model/lookup.ts";
import { linkTableName, quote } from "../../src/sql/names.ts";
import { startApplication, type TestApplication } from "../support/application.ts";
import { withPostgres } from "../support/databases.ts";
import { commandOf, interrupted, meeting, outcomeOf, type Step } from "./interruption.ts";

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

### Unit
| Field | Type |
|---|---|
| within | Unit |

### Share
| Field | Type | Default |
|---|---|---|
| pool | integer | 1 |
| amount | integer | 1 |
| cap | integer | 99 |
| rank | integer | 5 |

## Rules
| Entity | Rule | When |
|---|---|---|
| Booking | people <= room.site.most | room.site is not empty |
| Room | seats <= 12 | |
| Room | sum(bookings.dish.price) <= 20 | |
| Site | count(b in Booking where b.room.site = this) <= 3 | |
| Booking | not exists(h in Holiday where h.day = day) | |
| Unit | this not in chain(within) | |
| Share | sum(s.amount for s in Share where s.pool = pool) <= cap | |
| Share | not exists(s in Share where s.pool = pool and s.rank > rank + 5) | |
| Badge | count(Badge) <= 1 | |
| User | count(r in Room where this in r.keepers) <= 1 | |
`;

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
    ["Unit", {}],
    ["Unit", { within: 1 }],
    ["Unit", {}],
    ["Unit", { within: 3 }],
    ["Share", {}],
  ];
  for (const [entity, values] of records) await world.create(APPLICATION, entity, { ...values });
  return world;
}

const TABLES = ["User", "Site", "Room", "Dish", "Booking", "Holiday", "Badge", "Unit", "Share"];

/** Returns the function that puts the records back as they are now. */
async function snapshot({ app: { database }, entity }: TestApplication): Promise<() => Promise<unknown>> {
  const room = entity("Room");
  const tables = [...TABLES.map((name) => `"${name}"`), quote(linkTableName(room, fieldNamed(room, "keepers")))];
  for (const [index, table] of tables.entries())
    await autocommit(database).query(`CREATE TABLE copy${index} AS TABLE ${table}`);
  const restoring = tables.map((table, index) => `DELETE FROM ${table}; INSERT INTO ${table} TABLE copy${index};`);
  return () => autocommit(database).query(`DO $$ BEGIN ${restoring.join(" ")} END $$`);
}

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
  ["two links that close a cycle", ["update", "Unit", 1, { within: 4 }], ["update", "Unit", 3, { within: 2 }]],
  ["a group's total and one record's limit", ["create", "Share", { amount: 5 }], ["update", "Share", 1, { cap: 4 }]],
  ["a new item and a query that comes to it", ["create", "Share", { rank: 9 }], ["update", "Share", 1, { rank: 1 }]],
  ["a deletion and a new reference", ["delete", "Room", 4], ["create", "Booking", { room: 4 }]],
];

describe.runIf(withPostgres)("writes side by side on PostgreSQL", () => {
  let world: TestApplication;
  let restore: () => Promise<unknown>;
  beforeAll(async () => {
    world = await start();
    restore = await snapshot(world);
  });

  const bothWays = CLASHES.flatMap(([name, one, other]): [string, Step, Step][] => [
    [name, one, other],
    [`${name}, the other way round`, other, one],
  ]);

  test.each(bothWays)(
    "exactly one of two clashing writes is stored, wherever they meet: %s",
    async (_, first, second) => {
      for (let nth = 1, more = true; more; nth++) {
        await restore();
        const { outcomes, reached } = await meeting(world, first, second, nth);
        expect(outcomes.sort(), `meeting before exchange ${nth}`).toEqual(["refused", "stored"]);
        more = reached;
      }
    },
  );

  test.each<[string, Step, Step]>([
    ["bookings on different sites", ["update", "Booking", 1, { people: 2 }], ["update", "Booking", 3, { people: 2 }]],
    ["new bookings on different sites", ["create", "Booking", { room: 2 }], ["create", "Booking", { room: 3 }]],
    ["different unique values", ["update", "Booking", 1, { code: "A" }], ["update", "Booking", 3, { code: "B" }]],
    ["shares in different pools", ["create", "Share", { pool: 2 }], ["update", "Share", 1, { amount: 2 }]],
    ["readers of one record", ["update", "Booking", 2, { dish: 2 }], ["update", "Booking", 3, { dish: 2 }]],
  ])("one write finishes while another waits to commit: %s", async (_, first, second) => {
    await restore();
    const outcomes: string[] = [];
    const { outcome } = await interrupted(world, first, Infinity, async () => {
      outcomes.push(await outcomeOf(write(world.app, APPLICATION, [commandOf(world, second)])));
    });
    expect([...outcomes, outcome]).toEqual(["stored", "stored"]);
  });
});
