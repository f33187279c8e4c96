import { httpTransport } from "../../../src/adapters/transports/http.ts";
import { smtpTransport } from "../../../src/adapters/transports/smtp.ts";
import { APPLICATION } from "../../../src/engine/context/caller.ts";
import { Outbox } from "../../../src/features/delivery/outbox.ts";
import { startApplication } from "../../support/application.ts";
import { cleanUpLater, type Engine } from "../../support/databases.ts";
import { example } from "../../support/examples.ts";
import { smtpReceiver } from "../../support/receivers.ts";
import { serveSite } from "../../support/server.ts";
import { STRIPE_HOOK_KEY, STRIPE_KEY, stripeStandIn } from "../../support/stripe.ts";

/** examples/events.md with one event of so many places, a provider and a mail server. Dan is at the door. */
export async function openBoxOffice(engine: Engine, places: number) {
  const provider = await stripeStandIn();
  const smtp = await smtpReceiver();
  const settings = { PROVIDER_URL: provider.url, PROVIDER_KEY: STRIPE_KEY, HOOK_KEY: STRIPE_HOOK_KEY };
  const office = await startApplication(example("events"), engine, settings);
  const { app } = office;
  const { user } = await office.person("dan", ["Staff"]);
  const { url } = await serveSite({ app, people: [{ name: "dan", roles: ["Staff"], user }] });
  const transports = { http: httpTransport, email: smtpTransport(smtp.url, "tickets@example.com") };
  const outbox = new Outbox(app, { publicUrl: url, transports });
  cleanUpLater(() => outbox.stop());

  const records = {
    Organiser: { name: "Jazz club", address: "1 Canal Street\nBerlin", iban: "DE02 1203", staff: [user] },
    Event: { name: "Spring night", organiser: 1, starts: "2027-03-05T19:00:00Z", venue: "Old hall", live: true },
    Product: {
      event: 1,
      name: "Seat",
      variations: [{ price: "40" }],
      questions: [{ wording: "Any allergies?", needed: true }],
    },
    Quota: { event: 1, name: "Hall", size: places, variations: [1] },
    Gate: { event: 1, name: "Main door", products: [1] },
  };
  for (const [entity, values] of Object.entries(records)) await office.create(APPLICATION, entity, values);
  return { ...office, url, provider, mails: smtp.mails };
}

export type BoxOffice = Awaited<ReturnType<typeof openBoxOffice>>;
