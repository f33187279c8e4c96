import { domainToASCII } from "node:url";
import { createTransport, type SendMailOptions } from "nodemailer";
import type { Attempt, FailedAttempt, Mail, Transport, TurnedAway } from "../../engine/context/ports.ts";
import { type Message, msg } from "../../messages/message.ts";
import { networkFault } from "./attempts.ts";

/** What nodemailer's errors may have. */
interface SmtpError {
  readonly code?: string;
  /** That of the socket's own error. */
  readonly originalCode?: string;
  readonly command?: string;
  readonly response?: string;
  readonly responseCode?: number;
  readonly recipient?: string;
  readonly rejectedErrors?: readonly SmtpError[];
}

/** The server's answer to a client that has not logged in, or not turned on TLS. */
const LOGIN_REQUIRED = 530;

/** Node's codes for a certificate that it does not accept. */
const BAD_CERTIFICATE = /CERT|^UNABLE_TO_VERIFY|^INVALID_(CA|PURPOSE)$|^PATH_LENGTH|^HOSTNAME_MISMATCH$/;

/** `url` is `smtp://` or `smtps://`, with the user, password and nodemailer's options. `from` may have a display name. */
export const smtpTransport =
  (url: string, from: string): Transport<Mail> =>
  async (mail, signal): Promise<Attempt> => {
    const connection = createTransport(url);
    // The message is read only once the server has asked for it, and counts only once its end has been sent.
    let handedOver = false;
    connection.use("stream", ({ message }, done) => {
      message.processFunc((stream) => stream.once("end", () => (handedOver = true)));
      done();
    });
    try {
      const { rejectedErrors = [] } = await connection.sendMail({ ...messageOf(mail, from), signal });
      return { result: "answered", reply: rejectedErrors[0]?.response, turnedAway: turnedAway(mail, rejectedErrors) };
    } catch (thrown) {
      const error = thrown as SmtpError;
      const insecure = handedOver ? undefined : tlsFault(error);
      if (insecure !== undefined) return { result: "interrupted", reason: insecure, reply: error.response };
      if (error.responseCode !== undefined) {
        return { ...refusal(error), reply: error.response, turnedAway: turnedAway(mail, error.rejectedErrors ?? []) };
      }
      // Mail servers do not recognise a repeat, so one that may have arrived is not tried again unasked.
      const fault = networkFault(Object.assign(error, { code: error.originalCode ?? error.code }), signal);
      return handedOver ? { ...fault, result: "failed", unconfirmed: true } : fault;
    } finally {
      connection.close();
    }
  };

function messageOf({ id, to, subject, text, html, attachments = [] }: Mail, from: string): SendMailOptions {
  const domain = /@([^@>\s]+)>?\s*$/.exec(from)?.[1] ?? "localhost";
  // As objects, addresses are never parsed as a list.
  const recipients = to.map((address) => ({ name: "", address }));
  return {
    from,
    // Several people get one mail without learning each other's addresses.
    ...(to.length === 1 ? { to: recipients } : { to: "undisclosed-recipients:;", bcc: recipients }),
    messageId: `<${id}@${domain}>`,
    headers: { "Auto-Submitted": "auto-generated" },
    subject,
    text,
    html,
    attachments: attachments.map(({ name, type, bytes }) => ({
      filename: name,
      contentType: type,
      content: Buffer.from(bytes),
    })),
    disableFileAccess: true,
    disableUrlAccess: true,
  };
}

function tlsFault({ code, originalCode = "", responseCode }: SmtpError): Message | undefined {
  if (BAD_CERTIFICATE.test(originalCode)) return msg("transport.certificate", { code: originalCode });
  if (originalCode.startsWith("ERR_SSL_")) return msg("transport.tls", { code: originalCode });
  if (code !== "ETLS") return undefined;
  return responseCode === undefined ? msg("transport.tlsHungUp") : msg("transport.noTls", { status: responseCode });
}

function refusal({ code, command, responseCode = 0 }: SmtpError): FailedAttempt {
  // A wrong or missing password is the operator's to mend, and no fault of this mail. Nor is a refused greeting.
  if (code === "EAUTH" || responseCode === LOGIN_REQUIRED) {
    const reason = msg("transport.mailLogin", { status: responseCode });
    return { result: "interrupted", reason };
  }
  const lasting = responseCode >= 500 && command !== "EHLO";
  return {
    result: lasting ? "failed" : "interrupted",
    reason: msg("transport.mailAnswer", { status: responseCode }),
  };
}

function turnedAway({ to }: Mail, errors: readonly SmtpError[]): TurnedAway[] {
  const byMailbox = new Map(errors.map((error) => [mailboxOf(error.recipient ?? ""), error]));
  return to.flatMap((address) => {
    const error = byMailbox.get(mailboxOf(address));
    return error ? { address, ...refusal(error) } : [];
  });
}

/** The envelope spells a domain in lower case, and perhaps in Punycode. */
const mailboxOf = (address: string): string =>
  address.replace(/[^@]+$/, (domain) => domainToASCII(domain) || domain.toLowerCase());
