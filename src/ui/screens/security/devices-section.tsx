import type { ReactNode } from "react";
import { endOtherDevices, endSignIn } from "../../data/accounts.ts";
import { useFormats } from "../../fields/values/display.ts";
import { Badge } from "../../kit/badge.tsx";
import { Button } from "../../kit/button.tsx";
import { useToastedWrite } from "../../kit/toasts.tsx";
import { useWords } from "../../words/use-words.ts";
import { Section, SignInList, useSignIns } from "./section.tsx";

export function DevicesSection(): ReactNode {
  const [common, { devices: words, lastUsed }] = [useWords(), useWords().security];
  const [formats, devices] = [useFormats(), useSignIns("devices")];
  const end = useToastedWrite((id?: string) => (id === undefined ? endOtherDevices() : endSignIn("devices", id)));
  const hasOthers = devices.data?.some(({ current }) => !current);
  return (
    <Section
      title={words.title}
      hint={words.hint}
      actions={hasOthers && <Button onClick={() => end.mutate(undefined)}>{words.signOutOthers}</Button>}
    >
      <SignInList
        query={devices}
        describe={({ id, name, created_at: since, used_at: used, current }) => ({
          name: name ?? words.unknown,
          facts: [
            words.since({ time: formats.datetime(since) }),
            used && used !== since ? lastUsed({ day: formats.datetime(used) }) : null,
          ],
          action: current ? (
            <Badge tone="blue">{words.current}</Badge>
          ) : (
            <Button
              variant="quiet"
              aria-label={words.signOutOf({ name: name ?? words.unknown })}
              onClick={() => end.mutate(id)}
            >
              {common.account.signOut}
            </Button>
          ),
        })}
      />
    </Section>
  );
}
