import { ArrowDownIcon, ChatBubbleIcon, ChevronRightIcon } from "@radix-ui/react-icons";
import { Button, Spinner, Switch } from "@radix-ui/themes";
import { useLayoutEffect, useRef, useState } from "react";
import type { RunDetails, Schema } from "../../api/client";
import { type Row, useTranscript } from "../../api/transcript";
import { useParam } from "../../lib/address";
import { count } from "../../lib/format";
import { stateLooks } from "../../lib/runs";
import { type Toggle, useToggles } from "../../lib/toggles";
import { Select } from "../../ui/Filters";
import { Empty, Loaded, Notice } from "../../ui/Page";
import { useVirtualList, VirtualList } from "../../ui/VirtualList";

function ToolCall({ row, open, isLive }: { row: Row; open: Toggle; isLive: boolean }) {
  const { text } = row.step;
  const output = row.result?.text.trimEnd();
  const failed = row.result?.kind === "error";
  return (
    <div className="call" data-open={open.isOn}>
      <button type="button" aria-expanded={open.isOn} onClick={open.flip} data-row>
        <ChevronRightIcon className="chevron" data-open={open.isOn} />
        <span className={open.isOn ? "mono text" : "mono clip"}>{text}</span>
        <small data-tone={failed ? "red" : undefined}>
          {failed ? "Failed" : output && count(output.split("\n").length, "line")}
          {!row.result && isLive && <Spinner size="1" />}
        </small>
      </button>
      {open.isOn && (
        <pre className="text">
          {output || <span className="muted">{row.result ? "No output." : "No result."}</span>}
        </pre>
      )}
    </div>
  );
}

// Keeps the end in view while the list grows, until the person scrolls up.
function useFollowing(list: ReturnType<typeof useVirtualList<Row>>, atFirst: boolean) {
  const [follows, setFollows] = useState(atFirst);
  const lastTop = useRef(0);
  useLayoutEffect(() => {
    const scroller = list.scroller.current;
    if (follows && scroller) scroller.scrollTop = scroller.scrollHeight;
  });
  function onScroll({ scrollTop, scrollHeight, clientHeight }: HTMLElement) {
    if (scrollHeight - scrollTop - clientHeight < 4) setFollows(true);
    else if (scrollTop < lastTop.current) setFollows(false);
    lastTop.current = scrollTop;
  }
  return { follows, setFollows, onScroll };
}

function Steps(props: { rows: Row[]; errors: string; isLive: boolean; unfolds: boolean }) {
  const { rows, errors, isLive, unfolds } = props;
  const toggled = useToggles<number>();
  const list = useVirtualList(rows, { height: 34, overscan: 12 });
  const { follows, setFollows, onScroll } = useFollowing(list, isLive);

  function opened(index: number): Toggle {
    const { isOn, flip } = toggled(index);
    return {
      isOn: isOn !== unfolds,
      flip: () => {
        // A call that the person opens has to stay in view.
        if (list.virtualizer.getTotalSize() > (list.scroller.current?.clientHeight ?? 0))
          setFollows(false);
        flip();
      },
    };
  }

  const footer = (
    <>
      {errors && (
        <details className="errors" open={rows.length === 0}>
          <summary>The end of standard error</summary>
          <pre className="code">{errors}</pre>
        </details>
      )}
      {isLive && (
        <p className="working muted">
          <Spinner size="1" /> Working…
        </p>
      )}
    </>
  );
  const isLong = list.virtualizer.getTotalSize() > (list.virtualizer.scrollRect?.height ?? 0);
  return (
    <>
      <VirtualList
        list={list}
        label="Steps"
        className="reading"
        footer={footer}
        onScroll={onScroll}
      >
        {(row, index) =>
          row.step.kind === "ran" ? (
            <ToolCall row={row} open={opened(index)} isLive={isLive} />
          ) : (
            <p className={`step text ${row.step.kind}`}>
              {row.step.kind === "told" && <small>Message to the agent</small>}
              {row.step.text}
            </p>
          )
        }
      </VirtualList>
      {!follows && isLong && (
        <Button
          className="to-end"
          size="1"
          radius="full"
          color="gray"
          highContrast
          onClick={() => setFollows(true)}
        >
          <ArrowDownIcon /> {isLive ? "Follow" : "To the end"}
        </Button>
      )}
    </>
  );
}

function AttemptSteps({ run, attempt }: { run: RunDetails; attempt: Schema<"Attempt"> }) {
  const [, setAttempt] = useParam("attempt");
  const [unfolds, setUnfolds] = useState(false);
  const query = useTranscript(run.id, attempt.number);
  const isLive = attempt.state === "running";
  const options = run.attempts
    .map(
      ({ number, state }) =>
        [`${number}`, `Attempt ${number}: ${stateLooks[state].label}`] as const,
    )
    .reverse();
  // Choosing the last attempt again means following whichever attempt is the last.
  const choose = (number: string) => setAttempt(number === options[0]?.[0] ? "" : number);
  return (
    <>
      <div className="toolbar">
        {options.length > 1 && (
          <Select label="Attempt" value={`${attempt.number}`} options={options} onChange={choose} />
        )}
        <span className="muted">
          {query.data && count(query.data.rows.length, "step")}
          {query.data?.more && ", and loading more…"}
        </span>
        <label htmlFor="unfold">
          <Switch id="unfold" size="1" checked={unfolds} onCheckedChange={setUnfolds} />
          Unfold tool calls
        </label>
      </div>
      {query.data?.skipped && (
        <Notice tone="amber">The log was full, so some steps are missing.</Notice>
      )}
      <Loaded key={attempt.number} query={query}>
        {({ rows, errors, more }) =>
          rows.length === 0 && !errors && !isLive && !more ? (
            <Empty icon={<ChatBubbleIcon />} title="This attempt printed nothing" />
          ) : (
            <Steps rows={rows} errors={errors} isLive={isLive} unfolds={unfolds} />
          )
        }
      </Loaded>
    </>
  );
}

export function Transcript({ run }: { run: RunDetails }) {
  const [chosen] = useParam("attempt");
  const attempt = run.attempts.find(({ number }) => `${number}` === chosen) ?? run.attempts.at(-1);
  if (attempt) return <AttemptSteps run={run} attempt={attempt} />;
  return (
    <Empty
      icon={<ChatBubbleIcon />}
      title={run.endedAt ? "This run never started" : "Not started yet"}
    >
      {!run.endedAt && "The agent's steps will appear here as it works."}
    </Empty>
  );
}
