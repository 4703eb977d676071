import { useEffect, useState } from "react";
import { cache, checkSession } from "./cache";
import type { Schema } from "./client";

// The first change to a topic is fetched at once. While changes keep coming, the gap between two
// fetches doubles up to this many milliseconds, so open pages cost a busy node little.
const longestGaps = {
  transcript: 1000,
  run: 2000,
  diff: 5000,
  runs: 8000,
  deliveries: 8000,
  inbox: 15_000,
  rules: 15_000,
  status: 30_000,
  totals: 60_000,
  repositories: 60_000,
};
const shortestGap = 200;
type Topic = keyof typeof longestGaps;

const refreshing = new Map<string, { due: boolean }>();

async function refresh(topic: Topic, id?: string) {
  const name = `${topic}/${id}`;
  const underWay = refreshing.get(name);
  if (underWay) {
    underWay.due = true;
    return;
  }
  const filter = { queryKey: id === undefined ? [topic] : [topic, id] };
  if (cache.getQueryCache().findAll(filter).length === 0) return;
  const state = { due: true };
  refreshing.set(name, state);
  for (let gap = shortestGap; state.due; gap = Math.min(2 * gap, longestGaps[topic])) {
    // An answer that is already on its way may be older than the change.
    state.due = cache.isFetching(filter) > 0;
    const began = performance.now();
    await cache.invalidateQueries(filter, { cancelRefetch: false });
    // A slow answer, such as a long list, is asked for less often.
    const wait = Math.max(gap, Math.min(5 * (performance.now() - began), longestGaps[topic]));
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
  refreshing.delete(name);
}

function apply(change: Schema<"Change">) {
  const topics = new Set<Topic>([
    ...(change.everything ? (Object.keys(longestGaps) as Topic[]) : []),
    ...(change.runs.length > 0 ? (["runs", "inbox", "rules", "totals"] as const) : []),
    ...(change.deliveries ? (["deliveries", "repositories"] as const) : []),
    ...(change.rules ? (["rules", "inbox", "totals"] as const) : []),
    ...(change.node ? (["status", "inbox", "rules"] as const) : []),
  ]);
  for (const topic of topics) void refresh(topic);
  for (const id of new Set([...change.runs, ...change.output])) {
    for (const topic of ["run", "transcript", "diff"] as const) void refresh(topic, id);
  }
}

// Keeps one event stream open while the tab is visible, and returns a function that ends this.
// A browser allows six connections to a host, so hidden tabs must give theirs up.
function follow(setLost: (lost: boolean) => void) {
  let source: EventSource | undefined;
  let timer: number | undefined;
  let failures = 0;

  function close() {
    source?.close();
    clearTimeout(timer);
  }

  function open() {
    close();
    if (document.hidden) return;
    source = new EventSource("/v1/events");
    source.onmessage = (event) => {
      failures = 0;
      setLost(false);
      apply(JSON.parse(event.data));
    };
    // The browser gives up after an HTTP error, such as a proxy's 502, so the page retries itself.
    source.onerror = () => {
      close();
      checkSession();
      // The node ends each stream after a while, so one failure is no news.
      setLost(failures > 0);
      timer = setTimeout(open, Math.min(250 * 2 ** failures++, 4000) * (0.5 + Math.random() / 2));
    };
  }

  open();
  document.addEventListener("visibilitychange", open);
  addEventListener("online", open);
  return () => {
    close();
    document.removeEventListener("visibilitychange", open);
    removeEventListener("online", open);
  };
}

// Keeps every query up to date, and returns whether the connection to the node is lost.
export function useLiveUpdates() {
  const [lost, setLost] = useState(false);
  useEffect(() => follow(setLost), []);
  return lost;
}
