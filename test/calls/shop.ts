import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { codeTransport } from "../../src/adapters/transports/code.ts";
import { httpTransport } from "../../src/adapters/transports/http.ts";
import { autocommit, type Database, type Transports } from "../../src/engine/context/ports.ts";
import { TOPICS } from "../../src/engine/context/topics.ts";
import { findAccount } from "../../src/features/accounts/account.ts";
import { startSignIn } from "../../src/features/accounts/sign-in/sign-ins.ts";
import { Outbox } from "../../src/features/delivery/outbox.ts";
import { describeCall, findCall } from "../../src/features/delivery/stored-calls.ts";
import { startApplication } from "../support/application.ts";
import { cleanUpLater, type Engine } from "../support/databases.ts";
import { Client } from "../support/http-client.ts";
import { serveSite } from "../support/server.ts";

export const SHOP = readFileSync("test/calls/shop.md", "utf8");
export const SHOP_KEY = "whsec_dGhlIHNob3AncyBvd24gc2VjcmV0IGtleQ==";
export const PATIENCE = { timeout: 30_000, interval: 10 };

/** The shop, served and sending. Its clock stands still, so a call is tried again only when a test moves it. */
export async function openShop(
  engine: Engine | Database,
  receiverUrl = "http://127.0.0.1",
  transports: Transports = {},
  source = SHOP,
  adminName = "ann",
) {
  const shop = await startApplication(source, engine, { SHOP_URL: receiverUrl, SHOP_KEY });
  const { app, clock } = shop;
  const anyone = new Client((await serveSite({ app })).url);
  const outside = {
    publicUrl: "https://shop.example",
    transports: { http: httpTransport, code: codeTransport("test/calls"), ...transports },
  };
  const outbox = new Outbox(app, outside);
  cleanUpLater(() => outbox.stop());

  const signedIn = async (name: string, roles: string[]) => {
    const account = await findAccount(app, (await shop.person(name, roles)).user);
    if (account === undefined) throw new Error(`${name} was not created`);
    return anyone.withToken((await startSignIn(app, autocommit(app.database), account)).token);
  };
  const admin = await signedIn(adminName, ["Admin"]);
  const call = async (id: number) => {
    const stored = await findCall(app.database, id);
    const { error, recipients } = stored ? describeCall(stored) : {};
    return stored && { ...stored, error, recipients };
  };

  return {
    ...shop,
    anyone,
    admin,
    signedIn,
    outside,
    outbox,
    call,
    /** Creates an order, takes the action, and gives the order's path. */
    async order(action: string, values: object = { title: "Sale" }): Promise<string> {
      const path = `/api/records/order/${(await admin.ok("POST /api/records/order", values)).id}`;
      await admin.ok(`POST ${path}/actions/${action}`);
      return path;
    },
    callBecomes: (id: number, fields: object) => expect.poll(() => call(id), PATIENCE).toMatchObject(fields),
    /** Moves the clock to the call's next attempt, and gives how far that was. */
    async skipToRetry(id: number): Promise<number> {
      const wait = Number((await call(id))?.dueAt) - clock.now();
      clock.time = clock.now() + wait;
      app.database.announce(TOPICS.calls);
      return wait;
    },
  };
}
