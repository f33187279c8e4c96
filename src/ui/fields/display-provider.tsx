import { type ReactNode, useEffect, useMemo } from "react";
import { itemType } from "../../expr/type.ts";
import { useApp } from "../data/app-context.ts";
import { useWords } from "../words/use-words.ts";
import { fieldTypeOf } from "./field-types.tsx";
import { formatsFor } from "./format/formats.ts";
import { type Display, DisplayContext } from "./values/display.ts";

export function DisplayProvider({ children }: { readonly children: ReactNode }): ReactNode {
  const [app, words] = [useApp(), useWords()];
  // `Intl` objects are slow to make, and every cell of a list asks for them.
  const display = useMemo((): Display => {
    const base = { app, words, formats: formatsFor(app) };
    return {
      ...base,
      itemText: (field, item, holder = {}) =>
        fieldTypeOf(field).text(item, itemType(field.type), { ...base, field, holder }),
    };
  }, [app, words]);
  // Every record's page shows a moment. Its format is the slowest to make, so that is done before anyone waits for it.
  useEffect(() => void display.formats.datetime(new Date().toISOString()), [display]);
  return <DisplayContext value={display}>{children}</DisplayContext>;
}
