import fc from "fast-check";
import { expect, test } from "vitest";
import { instantAt } from "../../src/expr/time.ts";
import { formatsFor } from "../../src/ui/format/formats.ts";
import { parseNumber } from "../../src/ui/format/number-input.ts";
import { instantOf, wallClockOf } from "../../src/ui/format/wall-clock.ts";

test.each([
  ["1,234.50", ".", "1234.50"],
  ["12,34,567", ".", "1234567"],
  [" −.5", ".", "-0.5"],
  ["007.", ".", "7"],
  ["1,5", ".", undefined],
  ["1.234,5", ",", "1234.5"],
  ["1 234,5", ",", "1234.5"],
  ["1.500", ",", "1500"],
  ["1.5", ",", "1.5"],
  ["0.500", ",", "0.500"],
  ["1,2,3", ",", undefined],
  ["1e3", ".", undefined],
  ["-", ".", undefined],
])("%j, where the decimal separator is %j, is read as %j", (typed, separator, digits) => {
  expect(parseNumber(typed, separator)).toBe(digits);
});

test("money is written from its digits, never through a float", () => {
  const formats = formatsFor({ locale: "en-US", timeZone: "UTC", currency: "USD" });
  expect(formats.number("9999999999999999.99", { kind: "number", scale: 2, style: "money" })).toBe(
    "$9,999,999,999,999,999.99",
  );
});

test.each([
  ["2026-03-29T02:30", "2026-03-29T01:30:00.000Z", "2026-03-29T03:30"],
  ["2026-10-25T02:30", "2026-10-25T00:30:00.000Z", "2026-10-25T02:30"],
])("%s in Berlin, when the clocks change, is %s", (typed, instant, shown) => {
  expect(instantOf(typed, "Europe/Berlin")).toBe(instant);
  expect(wallClockOf(instant, "Europe/Berlin")).toBe(shown);
});

test("a typed time means the same instant as it does in an expression", () => {
  const zones = fc.constantFrom("UTC", "Europe/Berlin", "America/St_Johns", "Australia/Lord_Howe", "Asia/Kathmandu");
  const days = fc.constantFrom("2026-03-08", "2026-03-29", "2026-04-05", "2026-10-04", "2026-10-25", "2026-11-01");
  const agree = fc.property(zones, days, fc.nat(300), (zone, day, minute) => {
    const time = new Date(minute * 60_000).toISOString().slice(11, 16);
    expect(instantOf(`${day}T${time}`, zone)).toBe(new Date(instantAt(day, minute, zone)).toISOString());
  });
  fc.assert(agree, { seed: 9, numRuns: 500 });
});
