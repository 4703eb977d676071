import { useEffect, useEffectEvent } from "react";

const sequenceGap = 1000;

// Runs the handler of a key, or of two keys in a row such as "g i". Keys that are typed into a
// field or a dialog are left alone.
export function useShortcuts(handlers: Record<string, () => void>) {
  const handlerOf = useEffectEvent((keys: string) =>
    Object.hasOwn(handlers, keys) ? handlers[keys] : undefined,
  );
  useEffect(() => {
    let last = { key: "", at: 0 };
    function onKey(event: KeyboardEvent) {
      const isTyping =
        event.target instanceof Element &&
        event.target.closest("input, textarea, select, [role=dialog]");
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const before = event.timeStamp - last.at < sequenceGap ? last.key : "";
      last = { key: event.key, at: event.timeStamp };
      const handler = handlerOf(`${before} ${event.key}`) ?? handlerOf(event.key);
      if (!handler) return;
      event.preventDefault();
      handler();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

// Moves the focus to the next or the previous element that is marked as a row.
export function focusRow(step: 1 | -1) {
  const rows = [...document.querySelectorAll<HTMLElement>("main [data-row]")];
  const current = rows.indexOf(document.activeElement as HTMLElement);
  const top = document.querySelector("main .scroll")?.getBoundingClientRect().top ?? 0;
  const target =
    current < 0 ? rows.find((row) => row.getBoundingClientRect().top >= top) : rows[current + step];
  target?.focus({ preventScroll: true });
  target?.scrollIntoView({ block: "nearest" });
}
