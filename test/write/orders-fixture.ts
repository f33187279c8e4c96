import { startApplication } from "../support/application.ts";
import type { Engine } from "../support/databases.ts";

const SPECIFICATION = `
## Entities

### Product

| Field | Type |
|---|---|
| name | text |
| price | money |
| cost | money |
| line | one of Food, Tools |

### Order

| Field | Type | Default | Options | Shown when |
|---|---|---|---|---|
| title | text | | required | |
| range | one of Food, Tools | Food | | |
| urgent | boolean | | | |
| reason | text | | | urgent |
| owner | User | me | | |
| margin | money | | | |
| lines | Line via order | | | |
| total | = sum(lines.amount) | | | |
| checked_by | User | | system | |

### Line

| Field | Type | Default | Options |
|---|---|---|---|
| order | Order | | parent |
| product | Product where line = this.order.range | | required |
| quantity | integer | 1 | required |
| amount | money = quantity * product.price | | |
| outlay | money = quantity * product.cost | | |

## States

### Order

| Action | From | To | Who | When | Asks | Then |
|---|---|---|---|---|---|---|
| create | | Draft | | | | |
| place | Draft | Placed | Buyer where owner = me | exists(lines) else NO_LINES | | |
| check | Placed | Checked | Boss | margin > 0 | margin | set checked_by = me |

## Rules

| Entity | Rule | When | Field | Error |
|---|---|---|---|---|
| Line | quantity > 0 | | quantity | NOT_POSITIVE |
| Order | total <= 100 | | title | TOO_DEAR |
| Order | not changed(owner) | old.owner is not empty | owner | NO_TAKEOVER |

## Permissions

| Role | Includes |
|---|---|
| Buyer | |
| Boss | Buyer |

| Role | May | Entity | Fields | Where |
|---|---|---|---|---|
| Buyer | read | User | name | |
| Buyer | read | Product | all but cost | |
| Boss | all | Product, Order, Line | | |
| Buyer | read | Order | title, state, owner | state != Draft |
| Buyer | update | Order | owner | state = Checked |
| Buyer | read | Order | all but checked_by | owner = me |
| Buyer | create, update | Order | title, range, urgent, reason | owner = me and state = Draft |
| Buyer | delete | Order | | owner = me and state = Draft |
| Buyer | read | Line | | order.owner = me |
| Buyer | create, update, delete | Line | | can(update, order.title) |

## Errors

| Code | Status | Message |
|---|---|---|
| NO_LINES | 409 | Add a line to {title}. |
| NOT_POSITIVE | | {quantity} is too few of {product} at [{product.cost}]. |
| TOO_DEAR | | {total} is too much. |
| NO_TAKEOVER | | It stays where it is, margin [{margin}] and all. |
| NOT_FOUND | 404 | Nothing here. |
`;

/** The line of the specification that holds this text. */
export const lineOf = (text: string): number => SPECIFICATION.split("\n").findIndex((line) => line.includes(text)) + 1;

export async function startShop(engine: Engine) {
  const shop = await startApplication(SPECIFICATION, engine);
  const [ann, bob, boss] = [
    await shop.person("ann", ["Buyer"]),
    await shop.person("bob", ["Buyer"]),
    await shop.person("boss", ["Boss"]),
  ];
  const bread = await shop.create(boss, "Product", { name: "Bread", price: "3.00", cost: "1.11", line: "Food" });
  const saw = await shop.create(boss, "Product", { name: "Saw", price: "20.00", cost: "9.00", line: "Tools" });
  return { ...shop, ann, bob, boss, bread: bread.id, saw: saw.id };
}
