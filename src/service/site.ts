import type { Application } from "../engine/context/application.ts";
import type { AccountMailer } from "../features/accounts/mail/mailer.ts";
import type { SingleSignOn } from "../features/accounts/single-sign-on/flow.ts";
import type { Components } from "../model/component.ts";
import type { CheckedPromise } from "../protocol/specification.ts";

/** What a server serves. `run --watch` replaces it while the server keeps listening. */
export interface Site {
  readonly app: Application;
  /** Present if there is a mail server. */
  readonly mailer?: AccountMailer;
  readonly singleSignOn?: SingleSignOn;
  /** Present in a demo, where anyone may sign in as one of them. */
  readonly people?: readonly DemoPerson[];
  /** Present while the specification is watched: why its latest version is not the one being served, if it is not. */
  readonly diagnostics?: readonly string[];
  /** In place of the Model's, where nothing else has been saved since the application started. */
  readonly components?: Components;
  readonly promiseCheck?: PromiseCheck;
  /** The server offers the editor, to an Admin on its own machine. */
  readonly hasEditor?: boolean;
  /** Present while the specification is watched. Settles once the site being served is the one that the data is for. */
  readonly catchUp?: () => Promise<void>;
}

export interface DemoPerson {
  readonly name: string;
  readonly user: number;
  readonly roles: readonly string[];
}

export interface PromiseCheck {
  /** The first call starts the check. There are none until it has ended. */
  verdicts(): readonly PromiseVerdict[] | undefined;
}

export interface PromiseVerdict extends Pick<CheckedPromise, "line" | "reasons" | "scenario"> {
  readonly result: "proven" | "broken" | "unknown";
}
