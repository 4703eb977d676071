import { useSyncExternalStore } from "react";
import { dateAndTime, duration } from "../lib/format";

const listeners = new Set<() => void>();
setInterval(() => {
  for (const listener of listeners) listener();
}, 1000);

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

// Renders again only when the clock has changed the text.
function useClock(describe: (now: number) => string) {
  return useSyncExternalStore(subscribe, () => describe(Math.ceil(Date.now() / 1000) * 1000));
}

export function Time({ at }: { at: string }) {
  const text = useClock((now) => {
    const age = now - Date.parse(at);
    if (age < -5000) return `in ${duration(-age, false)}`;
    return age < 60_000 ? "just now" : `${duration(age, false)} ago`;
  });
  return (
    <time dateTime={at} title={dateAndTime(at)}>
      {text}
    </time>
  );
}

// Shows the time between two moments, and keeps counting while there is no end.
export function Elapsed({ from, to }: { from: string; to: string | null }) {
  return useClock((now) => duration((to ? Date.parse(to) : now) - Date.parse(from)));
}
