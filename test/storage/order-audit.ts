import { expect } from "vitest";
import { plainSql } from "../support/postgres-cluster.ts";
import type { Acknowledged } from "./order-traffic.ts";

const gapsIn = (table: string): string => `
  SELECT number FROM (
    SELECT number, row_number() OVER (PARTITION BY left(number, -4) ORDER BY number) AS place FROM "${table}"
  ) numbered WHERE right(number, 4)::int IS DISTINCT FROM place`;

/** Each finds the rows for which something that `examples/orders.md` promises is not so. */
const BREACHES = {
  "stock is never negative, and is the sum of its movements": `
    SELECT p.id FROM "Product" p
    WHERE on_hand < 0 OR on_hand <> (SELECT sum(quantity) FROM "Movement" WHERE product = p.id)`,
  "a line has shipped what its sent parcels hold, and no more than was ordered": `
    SELECT l.id FROM "OrderLine" l WHERE shipped > quantity OR shipped <> (
      SELECT coalesce(sum(sl.quantity), 0) FROM "ShipmentLine" sl JOIN "Shipment" s ON s.id = sl.shipment
      WHERE sl.line = l.id AND s.state = 'Sent')`,
  "a parcel took its contents from stock if it was sent, and otherwise nothing": `
    SELECT s.id FROM "Shipment" s
    WHERE (SELECT coalesce(-sum(quantity), 0) FROM "Movement" WHERE shipment = s.id)
       <> (SELECT coalesce(sum(quantity), 0) FROM "ShipmentLine" WHERE shipment = s.id AND s.state = 'Sent')`,
  "a parcel lists each line once, and only its own order's": `
    SELECT s.id FROM "Shipment" s JOIN "ShipmentLine" sl ON sl.shipment = s.id JOIN "OrderLine" l ON l.id = sl.line
    GROUP BY s.id, l.id HAVING count(*) > 1 OR l."order" <> s."order"`,
  "drafts and cancelled orders have no parcels": `
    SELECT o.id FROM "Order" o JOIN "Shipment" s ON s."order" = o.id WHERE o.state IN ('Draft', 'Cancelled')`,
  "an order is shipped just when all its lines are, and its net is theirs": `
    SELECT o.id FROM "Order" o JOIN "OrderLine" l ON l."order" = o.id GROUP BY o.id
    HAVING (o.state = 'Shipped') <> bool_and(l.shipped = l.quantity) OR o.net <> sum(l.quantity * l.unit_price)`,
  "nobody is past their credit limit": `
    SELECT c.id FROM "Customer" c JOIN "Order" o ON o.customer = c.id WHERE o.state NOT IN ('Draft', 'Cancelled')
    GROUP BY c.id HAVING sum(o.net + round(o.net * 0.19, 2)) > c.credit_limit`,
  "a parcel has at most one valid invoice, and only once it is sent": `
    SELECT s.id FROM "Shipment" s JOIN "Invoice" i ON i.shipment = s.id GROUP BY s.id
    HAVING count(*) FILTER (WHERE i.state <> 'Void') > 1 OR s.state <> 'Sent'`,
  "each invoice asked for one email": `
    SELECT i.id FROM "Invoice" i WHERE (SELECT count(*) FROM _calls WHERE name = 'send_invoice' AND record_id = i.id) <> 1`,
  "invoice numbers have no gaps or repeats": gapsIn("Invoice"),
  "order numbers have no gaps or repeats": gapsIn("Order"),
};

const STATES_AFTER = new Map([
  ["confirm", ["Confirmed", "PartlyShipped", "Shipped", "Cancelled"]],
  ["cancel", ["Cancelled"]],
  ["dispatch", ["Sent"]],
  ["void", ["Void"]],
]);

/** Checks the data with SQL that does not go through Ninefold. */
export async function auditOrders(url: string, acknowledged: readonly Acknowledged[]): Promise<void> {
  for (const [promise, breaches] of Object.entries(BREACHES))
    expect(await plainSql(url, breaches), promise).toEqual([]);

  const stored = await plainSql<{ entity: string; id: number; state: string }>(
    url,
    `SELECT 'order' AS entity, id::int, state FROM "Order"
     UNION ALL SELECT 'shipment', id::int, state FROM "Shipment"
     UNION ALL SELECT 'invoice', id::int, state FROM "Invoice"
     UNION ALL SELECT 'movement', id::int, NULL FROM "Movement" WHERE shipment IS NULL`,
  );
  const idsOf = (records: readonly { entity: string; id: number }[], entity: string) =>
    records.flatMap((record) => (record.entity === entity ? [record.id] : [])).sort((left, right) => left - right);
  const created = acknowledged.filter(({ action }) => action === "create");
  for (const entity of ["order", "invoice", "movement"]) {
    expect(idsOf(stored, entity), `each ${entity} is stored once`).toEqual(idsOf(created, entity));
  }
  for (const [action, states] of STATES_AFTER) {
    const taken = acknowledged.filter((write) => write.action === action);
    expect(new Set(taken.map(({ id }) => id)).size, `no ${action} succeeded twice`).toBe(taken.length);
    for (const { entity, id } of taken) {
      const record = stored.find((candidate) => candidate.entity === entity && candidate.id === id);
      expect(states, `${action} ${entity} ${id} is stored`).toContain(record?.state);
    }
  }
}
