// A whole order, from its creation to its invoice, with ten times as many earlier ones.
import { strictEqual } from "node:assert";
import { ninefoldOnSqlite } from "../harness/ninefold.mjs";
import { call, withServers } from "../harness/processes.mjs";
import { atMost, beginTable, inTurns, report } from "../harness/report.mjs";
import { customerOf, ordersWorkload, productOf } from "../harness/workloads.mjs";

const ORDERS_PER_ROUND = 320;
const AT_ONCE = 16;

let placed = 0;

async function processOrder(server, token) {
  const create = (entity, values) => call(server, token, "POST", `/api/records/${entity}`, values, 201);
  const act = (entity, { id }, action) =>
    call(server, token, "POST", `/api/records/${entity}/${id}/actions/${action}`, {});
  const number = ++placed;
  const lines = [2 * number, 2 * number + 1].map((line) => ({ product: productOf(line), quantity: 2 }));
  const order = await create("order", { customer: customerOf(number), lines });
  await act("order", order, "confirm");
  const shipment = await create("shipment", { order: order.id });
  await act("shipment", shipment, "pack_rest");
  await act("shipment", shipment, "dispatch");
  strictEqual((await create("invoice", { shipment: shipment.id })).total, "44.00");
}

async function timePerOrder(server) {
  const began = performance.now();
  const clerk = async (token) => {
    for (let done = 0; done < ORDERS_PER_ROUND / AT_ONCE; done++) await processOrder(server, token);
  };
  await Promise.all(server.tokens.slice(0, AT_ONCE).map(clerk));
  return (performance.now() - began) / ORDERS_PER_ROUND;
}

export function workflow() {
  const starters = [100_000, 10_000].map((rows) => ninefoldOnSqlite(ordersWorkload(rows)));
  return withServers(starters, async (servers) => {
    beginTable("Time for each order", "100,000 earlier", "10,000 earlier");
    const pairs = await inTurns(...servers.map((server) => () => timePerOrder(server)));
    report("Create, confirm, pack, dispatch, invoice", "ms", pairs, atMost(1.5));
  });
}
