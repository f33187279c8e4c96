import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Answer, Client } from "../support/http-client.ts";

type Entity = "customer" | "product" | "order" | "order-line" | "shipment" | "invoice" | "movement";

export interface Acknowledged {
  readonly entity: Entity;
  readonly id: number;
  /** `create`, or an action's name. */
  readonly action: string;
}

const WORKERS = 8;

/** Random work on `examples/orders.md`, in which several callers at once go for the same few records. */
export class OrderTraffic {
  readonly acknowledged: Acknowledged[] = [];
  /** The code of every refusal. */
  readonly refusals = new Set<string>();
  readonly #client: Client;
  readonly #urls: () => readonly string[];
  #seed: number;

  constructor(client: Client, urls: () => readonly string[], seed: number) {
    this.#client = client;
    this.#urls = urls;
    this.#seed = seed;
  }

  /** Stock and credit are short, so that both run out. */
  async openShop(): Promise<void> {
    const rate = await this.#client.ok("POST /api/records/tax-rate", { name: "Full", percent: 19 });
    for (const [n, limit] of [150, 400, 100_000, 100_000].entries()) {
      await this.#create("customer", { name: `Customer ${n}`, email: `c${n}@example.com`, credit_limit: limit });
    }
    for (const [n, quantity] of [6, 30, 300].entries()) {
      const product = await this.#create("product", {
        sku: `P${n}`,
        name: `Product ${n}`,
        price: "10.50",
        tax_rate: rate.id,
      });
      await this.#create("movement", { product, quantity });
    }
  }

  /** Until so many writes are acknowledged, and each of these has happened: `cancel order`, or a refusal's code. */
  runUntil(count: number, events: readonly string[]): Promise<void> {
    const happened = (event: string) =>
      this.refusals.has(event) || this.acknowledged.some(({ action, entity }) => event === `${action} ${entity}`);
    return this.#runWhile(() => this.acknowledged.length < count || !events.every(happened));
  }

  async runDuring(events: Promise<void>): Promise<void> {
    let over = false;
    const end = () => {
      over = true;
    };
    await Promise.all([events.finally(end), this.#runWhile(() => !over)]);
  }

  async #runWhile(wanted: () => boolean): Promise<void> {
    const work = async () => {
      while (wanted()) await this.#pick([this.#sale, this.#sale, this.#meddling]).call(this);
    };
    await Promise.all(Array.from({ length: WORKERS }, work));
  }

  async #sale(): Promise<void> {
    const order = await this.#create("order", {
      customer: this.#recent("customer"),
      lines: [this.#line(), this.#line()],
    });
    if (await this.#act("order", order, "confirm")) await this.#fulfil(order);
  }

  async #fulfil(order: number | undefined): Promise<void> {
    const shipment = await this.#create("shipment", { order });
    if (shipment === undefined) return;
    await this.#act("shipment", shipment, "pack_rest");
    if (await this.#act("shipment", shipment, "dispatch")) await this.#create("invoice", { shipment });
  }

  /** Gets in the way of the sales that are under way. */
  async #meddling(): Promise<void> {
    const steps = [
      () => this.#act("order", this.#recent("order"), "confirm"),
      () => this.#act("order", this.#recent("order"), "cancel"),
      () => this.#create("order-line", { order: this.#recent("order"), ...this.#line() }),
      () => this.#fulfil(this.#recent("order")),
      () => this.#act("shipment", this.#recent("shipment"), "dispatch"),
      () => this.#create("invoice", { shipment: this.#recent("shipment") }),
      () => this.#act("invoice", this.#recent("invoice"), "void", { void_reason: "A mistake" }),
      () => this.#create("movement", { product: this.#recent("product"), quantity: this.#pick([-4, -1, 3]) }),
    ];
    for (const _ of [1, 2, 3]) await this.#pick(steps)();
  }

  #line = () => ({ product: this.#recent("product"), quantity: this.#pick([1, 2, 3]) });

  #recent(entity: Entity): number | undefined {
    const created = this.acknowledged.filter((write) => write.entity === entity && write.action === "create");
    return created.length === 0 ? undefined : this.#pick(created.slice(-4)).id;
  }

  #pick<Item>(items: readonly Item[]): Item {
    this.#seed = (this.#seed * 48_271) % 2_147_483_647;
    return items[this.#seed % items.length] as Item;
  }

  #create(entity: Entity, values: object): Promise<number | undefined> {
    return this.#write(entity, "create", "", values);
  }

  async #act(entity: Entity, id: number | undefined, action: string, values = {}): Promise<number | undefined> {
    return id && this.#write(entity, action, `/${id}/actions/${action}`, values);
  }

  /** Gives the record's id, or nothing if the write was refused. */
  async #write(entity: Entity, action: string, path: string, values: object): Promise<number | undefined> {
    const { status, body, bytes } = await this.#untilAnswered(`POST /api/records/${entity}${path}`, values);
    if (status >= 500) throw new Error(`${action} ${entity}: ${bytes}`);
    if (status >= 400) return void this.refusals.add(body.code);
    this.acknowledged.push({ entity, id: body.id, action });
    return body.id;
  }

  /** As a careful client does: the same key again, at any instance, until there is a definite answer. */
  async #untilAnswered(line: string, values: object): Promise<Answer> {
    const client = this.#client.with({ "idempotency-key": randomUUID() });
    for (;;) {
      const answer = await client.at(this.#pick(this.#urls())).send(line, values).catch(unlessDisconnected);
      if (answer !== undefined && answer.status !== 503) return answer;
      this.refusals.add(answer === undefined ? "no answer" : "BUSY");
      await sleep(100);
    }
  }
}

export function unlessDisconnected(error: NodeJS.ErrnoException): undefined {
  if (["ECONNRESET", "ECONNREFUSED", "EPIPE"].includes(error.code ?? "")) return undefined;
  throw error;
}
