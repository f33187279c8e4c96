import type { Expr } from "../expr/tree.ts";
import type { DocumentLayout } from "./document.ts";
import type { Field } from "./field.ts";
import type { Template } from "./template.ts";
import type { Effect } from "./workflow.ts";

export type Call = OutgoingCall | InboundCall;

interface CallBase {
  readonly name: string;
  /** Only a relabelled Model has it: elsewhere it follows from the name. */
  readonly label?: string;
  /** Markdown. */
  readonly description: string;
  /** `For`: the entity of `this`. */
  readonly entity?: string;
  readonly line: number;
}

export type OutgoingCall = CallBase &
  Delivery & {
    readonly attempts?: number;
    readonly timeoutMs?: number;
    /** Each is named by its dotted path, and `onSuccess` reads it as the variable `reply.PATH`. */
    readonly reply: readonly PayloadField[];
    readonly onSuccess: readonly Effect[];
    readonly onFailure: readonly Effect[];
  };

export type DocumentCall = Extract<OutgoingCall, { readonly kind: "document" }>;

export type Delivery =
  | {
      readonly kind: "http";
      readonly method: string;
      readonly url: Template;
      readonly headers: readonly { readonly name: string; readonly value: Template }[];
      readonly sends: readonly Sent[];
      /** Absent for JSON. */
      readonly sendsAs?: "form";
      /** The name of a secret. */
      readonly signedWith?: string;
      readonly signIn?: ClientCredentials;
    }
  | {
      readonly kind: "email";
      readonly to: readonly Recipient[];
      readonly subject: Template;
      readonly body: Template;
      /** Files, or lists of them. */
      readonly attach: readonly Expr[];
      /** Those that `Attach` names. */
      readonly documents: readonly DocumentLayout[];
    }
  /** With `keepIn`, the first effect of `onSuccess` sets that field. */
  | (DocumentLayout & { readonly kind: "document"; readonly keepIn?: string })
  | { readonly kind: "notify"; readonly to: readonly Recipient[]; readonly subject: Template }
  | { readonly kind: "code"; readonly module: string; readonly exported: string; readonly sends: readonly Sent[] };

/** `Signs in with`. Its templates read only constants, and are filled in when the call is made. */
export interface ClientCredentials {
  readonly tokenUrl: Template;
  readonly clientId: Template;
  /** The name of a secret. */
  readonly secret: string;
  readonly scope: Template;
}

/** One entry of `Reply` or `Receives`. */
export interface PayloadField extends Field {
  /** Of `list of (…)`, in the order of its type's. Each is named by its path inside an item. */
  readonly members?: readonly Field[];
}

export type Recipient =
  | { readonly kind: "role"; readonly role: string }
  /** A user or an address, or a list of either. */
  | { readonly kind: "value"; readonly expr: Expr };

/** A member's name, or a position in an array. */
export type PathStep = string | number;

/** One entry of `Sends` or `Answers`. `path` is its name, split at the dots. */
export type Sent = { readonly path: readonly PathStep[] } & (
  | { readonly kind: "value"; readonly expr: Expr }
  /** Text that holds a secret or `{link}`, which are filled in only when the call is made. */
  | { readonly kind: "text"; readonly text: Template }
  | { readonly kind: "list"; readonly variable: string; readonly items: Expr; readonly entries: readonly Sent[] }
);

export interface InboundCall extends CallBase {
  readonly kind: "inbound";
  /** Each is named by its dotted path, and is read as the variable `request.PATH`. */
  readonly receives: readonly PayloadField[];
  readonly verification:
    | { readonly kind: "standardWebhooks" | "stripe" | "slack"; readonly secret: string }
    | { readonly kind: "hmac"; readonly secret: string; readonly header: string }
    | { readonly kind: "nothing" };
  /** A condition on `this`. */
  readonly finds?: Expr;
  readonly effects: readonly Effect[];
  /** They read the request, the first record found, and the records that its effects name with `as`. */
  readonly answers: readonly Sent[];
}
