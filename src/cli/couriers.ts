import { dirname, resolve } from "node:path";
import { codeCourier } from "../adapters/couriers/code.ts";
import { httpCourier } from "../adapters/couriers/http.ts";
import type { Courier, Couriers, Mail } from "../runtime/ports.ts";
import { CommandFailure } from "./failure.ts";

/** The ways out for a specification at this path. Mail needs `SMTP_URL` and `MAIL_FROM`. */
export async function couriersFor(path: string): Promise<Couriers> {
  return { http: httpCourier, code: codeCourier(dirname(resolve(path))), email: await mailCourier() };
}

export async function mailCourier(): Promise<Courier<Mail> | undefined> {
  const { SMTP_URL: url, MAIL_FROM: from } = process.env;
  if (!url || !from) return undefined;
  if (!/^smtps?:\/\//.test(url) || !URL.canParse(url)) {
    throw new CommandFailure("SMTP_URL must look like smtp://user:password@host:587 or smtps://user:password@host.");
  }
  if (!/^([^<>\r\n]*<[^<>\s]+@[^<>\s]+>|[^<>\s]+@[^<>\s]+)$/.test(from.trim())) {
    throw new CommandFailure("MAIL_FROM must look like app@example.com or Expenses <app@example.com>.");
  }
  const { smtpCourier } = await import("../adapters/couriers/smtp.ts");
  return smtpCourier(url, from.trim());
}
