import { type ReactNode, useState } from "react";
import { encode } from "uqr";
import type { CredentialsView, RecoveryCodes, TotpSecret } from "../../../protocol/accounts.ts";
import { beginTotp, renewRecoveryCodes, turnTotpOff, turnTotpOn } from "../../data/accounts.ts";
import { Badge } from "../../kit/badge.tsx";
import { Button } from "../../kit/button.tsx";
import { FormDialog, SimpleForm } from "../../kit/simple-form.tsx";
import { useWords } from "../../words/use-words.ts";
import { CodeField, renderCodeError } from "../account/account-fields.tsx";
import { CopyField, DialogResult } from "./copy-field.tsx";
import { Reauthentication } from "./reauthentication.tsx";
import { Section } from "./section.tsx";

interface DialogProps {
  readonly credentials: CredentialsView;
  readonly onClose: () => void;
}

const DIALOGS = { setUp: SetUpDialog, renew: RenewDialog, turnOff: TurnOffDialog };

export function TotpSection({ credentials }: { readonly credentials: CredentialsView }): ReactNode {
  const words = useWords().security.totp;
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const OpenDialog = open && DIALOGS[open];
  const { totp, recovery_codes: left } = credentials;
  const offered = totp ? (["renew", "turnOff"] as const) : (["setUp"] as const);
  return (
    <Section
      title={words.title}
      badge={<Badge tone={totp ? "green" : "grey"}>{totp ? words.on : words.off}</Badge>}
      hint={totp ? words.onHint({ left }) : words.offHint}
      actions={offered.map((dialog) => (
        <Button key={dialog} onClick={() => setOpen(dialog)}>
          {words[dialog]}
        </Button>
      ))}
    >
      {OpenDialog && <OpenDialog credentials={credentials} onClose={() => setOpen(undefined)} />}
    </Section>
  );
}

function SetUpDialog({ credentials, onClose }: DialogProps): ReactNode {
  const { totp: words, proceed } = useWords().security;
  return (
    <FormDialog
      title={words.title}
      submitLabel={proceed}
      submit={(text) => beginTotp(text("password"))}
      renderResult={(secret) => <FirstCode {...secret} />}
      renderError={(error) => <Reauthentication error={error} hasPassword={credentials.password} />}
      onClose={onClose}
    >
      <p>{words.offHint}</p>
    </FormDialog>
  );
}

function FirstCode({ uri, secret }: TotpSecret): ReactNode {
  const words = useWords().security.totp;
  return (
    <SimpleForm
      submitLabel={words.turnOn}
      submit={(text) => turnTotpOn(text("code"))}
      renderResult={(codes) => <Codes {...codes} />}
      renderError={renderCodeError}
    >
      <p>{words.scan}</p>
      <QrCode text={uri} label={words.qrCode} />
      <CopyField label={words.secret} value={secret} rows={1} />
      <CodeField hint={words.codeHint} inputMode="numeric" autoFocus />
    </SimpleForm>
  );
}

function Codes({ recovery_codes: lines }: RecoveryCodes): ReactNode {
  const words = useWords().security.totp;
  return (
    <DialogResult>
      <CopyField label={words.codes} hint={words.codesHint} value={lines.join("\n")} rows={lines.length} />
    </DialogResult>
  );
}

function RenewDialog({ onClose }: DialogProps): ReactNode {
  const { totp: words, proceed } = useWords().security;
  return (
    <FormDialog
      title={words.renew}
      submitLabel={proceed}
      submit={(text) => renewRecoveryCodes(text("code"))}
      renderResult={(codes) => <Codes {...codes} />}
      renderError={renderCodeError}
      onClose={onClose}
    >
      <p>{words.renewHint}</p>
      <CodeField />
    </FormDialog>
  );
}

function TurnOffDialog({ onClose }: DialogProps): ReactNode {
  const words = useWords().security.totp;
  return (
    <FormDialog
      title={words.turnOffTitle}
      submitLabel={words.turnOff}
      submit={(text) => turnTotpOff(text("code"))}
      successMessage={words.turnedOff}
      renderError={renderCodeError}
      onClose={onClose}
    >
      <CodeField />
    </FormDialog>
  );
}

/** Black on white in either theme, with the quiet border that scanners need. */
function QrCode({ text, label }: { readonly text: string; readonly label: string }): ReactNode {
  const { size, data } = encode(text, { ecc: "M", border: 4 });
  const squares = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg className="qr-code" role="img" aria-label={label} viewBox={`0 0 ${size} ${size}`} shapeRendering="crispEdges">
      <rect width={size} height={size} fill="#fff" />
      <path d={squares.join("")} fill="#000" />
    </svg>
  );
}
