import { Cross2Icon } from "@radix-ui/react-icons";
import { IconButton } from "@radix-ui/themes";
import { useQuery } from "@tanstack/react-query";
import { cache } from "../api/cache";
import { answer, api, type Schema } from "../api/client";
import { everySecond, useActors } from "../api/queries";
import { count, timeOfDay } from "../lib/format";
import { useShortcuts } from "../lib/keys";
import { Action } from "../ui/Action";
import { RunLink } from "../ui/Links";
import { Notice } from "../ui/Page";

const keptEntries = 200;

interface Seen {
  next: number;
  total: number;
  dropped: number;
  entries: (Schema<"TraceEntry"> & { serial: number })[]; // The newest comes first.
}

// Each request keeps tracing on for a few seconds, so it ends by itself when the panel closes.
function useTrace(node: string, name: string) {
  const queryKey = ["trace", node, name];
  return useQuery({
    queryKey,
    queryFn: async (): Promise<Seen> => {
      const seen = cache.getQueryData<Seen>(queryKey);
      const params = { path: { name }, query: { node, after: seen?.next } };
      const trace = await answer(api.GET("/v1/actors/{name}/trace", { params }));
      const total = seen?.total ?? 0;
      const fresh = trace.entries.map((entry, index) => ({ ...entry, serial: total + index }));
      return {
        next: trace.next,
        total: total + fresh.length,
        dropped: (seen?.dropped ?? 0) + trace.dropped,
        entries: [...fresh.reverse(), ...(seen?.entries ?? [])].slice(0, keptEntries),
      };
    },
    ...everySecond,
  });
}

export function ActorPanel(props: { node: string; name: string; onClose: () => void }) {
  const { node, name, onClose } = props;
  const actor = useActors(node).data?.find((each) => each.name === name);
  const { data: seen, error } = useTrace(node, name);
  useShortcuts({ Escape: onClose });
  const params = { path: { name }, query: { node } };
  return (
    <aside className="actor-panel" aria-label={`Actor ${name}`}>
      <header>
        <h2 className="clip">{name}</h2>
        <Action
          label="Kill"
          size="1"
          confirm={{
            title: `Kill ${name}?`,
            description: `The actor crashes on ${node}, and its supervisor deals with that as with any crash.`,
            submit: "Kill the actor",
            destroys: true,
          }}
          act={() =>
            answer(api.POST("/v1/actors/{name}/kill", { params })).then(() => `Killed ${name}.`)
          }
        />
        <IconButton variant="ghost" color="gray" title="Close" onClick={onClose}>
          <Cross2Icon />
        </IconButton>
      </header>
      {actor && (
        <p className="muted text">{[actor.kind, actor.detail].filter(Boolean).join(" · ")}</p>
      )}
      {error && <Notice tone="amber">{error.message}</Notice>}
      <h3>
        Trace{" "}
        <span className="muted">
          {seen?.total ? count(seen.total, "message") : "Waiting for a message…"}
          {!!seen?.dropped && `, and ${seen.dropped} missed`}
        </span>
      </h3>
      <ol className="scroll trace mono">
        {seen?.entries.map(({ serial, at, type, run }) => (
          <li key={serial}>
            <span className="muted">{timeOfDay(at)}</span>
            <span className="clip">{type}</span>
            {run && <RunLink id={run} />}
          </li>
        ))}
      </ol>
    </aside>
  );
}
