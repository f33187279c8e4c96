import type { AriaAttributes } from "react";
import type { Json } from "../../../../expr/json.ts";
import type { FieldView } from "../../../../protocol/app.ts";
import type { Choices } from "../../../../protocol/wire.ts";

export interface ControlProps {
  readonly field: FieldView;
  /** As a draft holds it. */
  readonly value: Json;
  readonly onChange: (value: Json) => void;
  readonly findChoices: (q: string, signal: AbortSignal) => Promise<Choices>;
  readonly waitFor: (work: Promise<unknown>) => void;
  /** For the element that the label names. */
  readonly input: AriaAttributes & { readonly id: string };
}
