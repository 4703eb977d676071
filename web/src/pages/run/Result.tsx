import type { RunDetails } from "../../api/client";
import { count, timeOfDay, usd, words } from "../../lib/format";
import { costOf, lookOf } from "../../lib/runs";
import { StepChart } from "../../ui/Charts";
import { Card } from "../../ui/Page";
import { RunRow } from "../../ui/RunRow";
import { Checks, Findings, Reviews } from "./Checks";
import { Properties } from "./Properties";

const changeStates = {
  pending: "On their way",
  applied: "Applied to the folder",
  published: "Published",
  kept: "Kept back",
  continued: "Taken over by the next run",
  none: "None",
};

function Message({ run }: { run: RunDetails }) {
  if (!run.message) return null;
  return (
    <section className="message" data-tone={lookOf(run).tone} aria-label="Message">
      <h2>{run.awaitsAnswer ? "The agent asks" : words(run.reason ?? run.state)}</h2>
      <p className="text">{run.message}</p>
    </section>
  );
}

// Tells of changes only where something about them needs explaining.
function ChangeNotes({ run: { changes } }: { run: RunDetails }) {
  const { state, message, withheld, conflicts, otherBranches, unlisted } = changes;
  const lists = withheld.length + conflicts.length + otherBranches.length;
  if (!message && lists === 0) return null;
  return (
    <Card title="Changes" aside={changeStates[state]}>
      {message && <p className="text">{message}</p>}
      <Findings title="Withheld files" items={withheld} unlisted={unlisted.withheld} mono />
      <Findings title="Conflicts" items={conflicts} unlisted={unlisted.conflicts} mono />
      <Findings title="Commits on other branches" items={otherBranches} mono />
    </Card>
  );
}

function Obstacles({ run: { setup, hostRefusals, refusals } }: { run: RunDetails }) {
  const hosts = [...hostRefusals, ...(setup?.hostRefusals ?? [])];
  if (hosts.length + refusals.length === 0 && !setup?.message) return null;
  return (
    <Card title="Obstacles">
      <Findings title="Set-up" items={setup?.message ? [setup.message] : []} />
      <Findings
        title="Hosts that it was refused"
        items={hosts.map(({ host, cause }) => `${host} (${cause})`)}
        mono
      />
      <Findings
        title="Requests that were refused"
        items={refusals.map(({ file, message }) => `${file}: ${message}`)}
      />
    </Card>
  );
}

function Spending({ run }: { run: RunDetails }) {
  const last = run.spending.at(-1);
  if (!last?.costUsd) return null;
  const start = run.attempts[0]?.startedAt ?? run.createdAt;
  const marks = [{ at: start, costUsd: 0 }, ...run.spending];
  return (
    <Card title="Cost over time" aside={usd(costOf(run))}>
      <StepChart
        points={marks.map(({ at, costUsd }) => [Date.parse(at), costUsd])}
        ticks={[timeOfDay(start), timeOfDay(last.at)]}
      />
    </Card>
  );
}

function Family({ run: { members } }: { run: RunDetails }) {
  if (members.length === 0) return null;
  return (
    <Card title="Family" aside={count(members.length, "run")}>
      <ul className="family">
        {members.map((member) => (
          <li key={member.id}>
            <RunRow run={member} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function Result({ run }: { run: RunDetails }) {
  const noReport = run.endedAt ? "This run left no report." : "The report comes when the run ends.";
  return (
    <div className="scroll">
      <div className="result">
        <div className="stack">
          <Message run={run} />
          <Card title="Report">
            {run.report ? (
              <p className="text prose">{run.report}</p>
            ) : (
              <p className="muted">{noReport}</p>
            )}
          </Card>
          <ChangeNotes run={run} />
          <Checks run={run} />
          <Reviews run={run} />
          <Obstacles run={run} />
          <Spending run={run} />
          <Family run={run} />
          {run.task && (
            <Card title="Task">
              <p className="text prose task">{run.task}</p>
            </Card>
          )}
        </div>
        <Properties run={run} changes={changeStates[run.changes.state]} />
      </div>
    </div>
  );
}
