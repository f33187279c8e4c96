import { createContext, useContext } from "react";
import type { Json, JsonObject } from "../../../expr/json.ts";
import type { AppView, FieldView } from "../../../protocol/app.ts";
import type { Words } from "../../words/use-words.ts";
import type { Formats } from "../format/formats.ts";

/** All that it takes to put a value into words. */
export interface Display {
  readonly app: AppView;
  readonly formats: Formats;
  readonly words: Words;
  /**
   * One value, or one item of a list, as plain text. `holder` has the titles of references. It is handed down from the
   * table of field types, since that table's own views need it to name records.
   */
  itemText(field: FieldView, item: Json, holder?: JsonObject): string;
}

export const DisplayContext = createContext<Display | undefined>(undefined);

export function useDisplay(): Display {
  const display = useContext(DisplayContext);
  if (display === undefined) throw new Error("useDisplay needs a DisplayProvider above it");
  return display;
}

export const useFormats = (): Formats => useDisplay().formats;
