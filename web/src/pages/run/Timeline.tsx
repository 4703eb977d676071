import type { RunDetails, Schema } from "../../api/client";
import { longDay, timeOfDay, words } from "../../lib/format";
import { stateLooks } from "../../lib/runs";
import { StatusIcon } from "../../ui/Status";
import { useVirtualList, VirtualList } from "../../ui/VirtualList";

// Any other event is shown by its own name.
const eventNames: Record<string, string> = {
  "delivery-decided": "Triggered on the forge",
  claimed: "Attempt opened",
  started: "Worker started",
  adopted: "Taken over after a restart",
  message: "Message sent",
  "message-given": "Message read",
  "loop-ended": "Checks and reviews ended",
  "changes-pending": "Changes queued",
  setup: "Set-up",
};

// These are the node's notes to itself, and the events that follow them say what came of them.
const bookkeeping = ["follow-up-due", "notify-due"];

function Entry({ entry }: { entry: Schema<"TimelineEvent"> }) {
  const { at, event, attempt, state, reason, message, who } = entry;
  const isOneWord = /^\w{1,20}$/.test(message ?? "");
  const facts = [
    isOneWord && message,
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
          {eventNames[event] ?? words(event)}
          {who && ` by ${who}`}
        </strong>
        <span className="muted">{facts.join(" · ")}</span>
        {message && !isOneWord && <p className="muted text">{message}</p>}
      </div>
    </div>
  );
}

export function Timeline({ run }: { run: RunDetails }) {
  const entries = run.timeline.filter(({ event }) => !bookkeeping.includes(event));
  const list = useVirtualList(entries, { height: 34 });
  return (
    <VirtualList list={list} label="Timeline" className="reading">
      {(entry, index) => {
        const before = entries[index - 1];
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
