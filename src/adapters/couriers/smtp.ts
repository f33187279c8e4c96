import { createTransport } from "nodemailer";
import type { Attempt, Courier, Mail } from "../../runtime/ports.ts";
import { networkFault, ranOutOfTime } from "./attempts.ts";

/** `url` is `smtp://` or `smtps://`, with the user and password in it. `from` may have a display name. */
export function smtpCourier(url: string, from: string): Courier<Mail> {
  const domain = /@([^@>\s]+)>?\s*$/.exec(from)?.[1] ?? "localhost";
  const transport = createTransport(url);

  async function send({ id, to, subject, text, html, attachments = [] }: Mail): Promise<Attempt> {
    // As objects, addresses are never parsed as a list.
    const recipients = to.map((address) => ({ name: "", address }));
    await transport.sendMail({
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
    });
    return { result: "answered" };
  }

  return (mail, signal) =>
    new Promise((resolve) => {
      signal.addEventListener("abort", () => resolve(ranOutOfTime()), { once: true });
      send(mail).then(resolve, (error: unknown) => resolve(smtpFault(error, signal)));
    });
}

function smtpFault(error: unknown, signal: AbortSignal): Attempt {
  if (!(error instanceof Error && "responseCode" in error)) return networkFault(error, signal);
  const reason = `The mail server answered ${error.responseCode}.`;
  // A wrong password is the operator's to mend, and no fault of this mail.
  const lasting = Number(error.responseCode) >= 500 && !("code" in error && error.code === "EAUTH");
  return { result: lasting ? "failed" : "interrupted", reason };
}
