import type { RunDetails, Schema } from "../../api/client";
import { longDay, timeOfDay, words } from "../../lib/format";
import { stateLooks } from "../../lib/runs";
import { StatusIcon } from "../../ui/Status";
import { useVirtualList, VirtualList } from "../../ui/VirtualList";

function Entry({ entry }: { entry: Schema<"TimelineEvent"> }) {
  const { at, event, attempt, state, reason, message, who } = entry;
  const facts = [
    state && stateLooks[state].label,
    reason,
    attempt !== null && `attempt ${attempt}`,
  ].filter(Boolean);
  return (
    <div className="event">
      <time className="muted figure" dateTime={at}>
        {timeOfDay(at)}
      </time>
      <span className="event-mark">
        {state && event === "ended" ? (
          <StatusIcon {...stateLooks[state]} />
        ) : (
          <span className="dot" data-tone={who ? "purple" : "faint"} />
        )}
      </span>
      <div>
        <strong>
          {words(event)}
          {who && ` by ${who}`}
        </strong>
        <span className="muted">{facts.join(" · ")}</span>
        {message && <p className="muted text">{message}</p>}
      </div>
    </div>
  );
}

export function Timeline({ run }: { run: RunDetails }) {
  const list = useVirtualList(run.timeline, { height: 34 });
  return (
    <VirtualList list={list} label="Timeline" className="reading">
      {(entry, index) => {
        const before = run.timeline[index - 1];
        const day = longDay(entry.at);
        return (
          <>
            {(!before || longDay(before.at) !== day) && <h2 className="day">{day}</h2>}
            <Entry entry={entry} />
          </>
        );
      }}
    </VirtualList>
  );
}
