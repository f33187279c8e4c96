import { type RefObject, useEffect, useEffectEvent } from "react";
import { useNavigationType } from "react-router";

const positions = new Map<string, number>();

/** A list starts at the top whenever `key` changes, except that going back to it returns to where it was left. */
export function useScrollMemory(scroller: RefObject<HTMLElement | null>, key: string): void {
  const navigation = useNavigationType();
  const startingPosition = useEffectEvent(() => (navigation === "POP" ? positions.get(key) : undefined) ?? 0);
  useEffect(() => {
    const element = scroller.current;
    if (element === null) return undefined;
    const remember = (): void => void positions.set(key, element.scrollTop);
    element.scrollTo({ top: startingPosition() });
    remember();
    element.addEventListener("scroll", remember);
    return () => element.removeEventListener("scroll", remember);
  }, [scroller, key]);
}
