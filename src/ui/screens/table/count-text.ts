import type { Page } from "../../../protocol/wire.ts";
import { MOST_COUNTED } from "../../data/records.ts";
import type { Formats } from "../../fields/format/formats.ts";

/** For a page that was asked to count up to `MOST_COUNTED`: "12", or "1,000+". */
export const countText = (formats: Formats, { count }: Page<unknown>): string =>
  count === undefined ? `${formats.count(MOST_COUNTED)}+` : formats.count(count);
