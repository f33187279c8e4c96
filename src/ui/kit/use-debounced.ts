import { useEffect, useState } from "react";

/** The value, once it has stood still for a moment. */
export const useDebounced = <Value>(value: Value, delayMs: number): Value => useSettling(value, delayMs)[0];

/** The same, and a function that settles on a value at once. */
export function useSettling<Value>(value: Value, delayMs: number): [settled: Value, settle: (value: Value) => void] {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delayMs);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return [settled, setSettled];
}
