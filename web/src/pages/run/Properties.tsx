import type { ReactNode } from "react";
import { Link } from "wouter";
import type { RunDetails } from "../../api/client";
import { dateAndTime, number, roughly, usd, words } from "../../lib/format";
import { RunLink } from "../../ui/Links";

function Group({ title, values }: { title: string; values: Record<string, ReactNode> }) {
  const known = Object.entries(values).filter(([, value]) => value);
  if (known.length === 0) return null;
  return (
    <>
      <h2>{title}</h2>
      <dl>
        {known.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd className="text">{value}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

export function Properties({ run, changes }: { run: RunDetails; changes: string }) {
  const usage = run.familyUsage ?? run.usage;
  const tokens = (value: number) => value > 0 && roughly(value);
  const cost = usage.costUsd === null ? "Unknown" : usd(usage.costUsd);
  return (
    <aside className="properties" aria-label="Details">
      <Group
        title="Run"
        values={{
          Rule: run.trigger && (
            <Link className="link" href={`/runs?rule=${encodeURIComponent(run.trigger)}`}>
              {run.trigger}
            </Link>
          ),
          Source: words(run.source),
          Parent: run.parent && <RunLink id={run.parent} />,
          Continues: run.continues && <RunLink id={run.continues} />,
          Flow: run.flow ?? run.command,
          Agent: run.driver,
          Model: run.model,
          Node: run.node,
          "Set-up": run.setup && words(run.setup.state),
          Attempts: run.attempts.length > 1 && run.attempts.length,
          Reason: run.reason,
          "Exit code": run.exitCode,
          Signal: run.signal,
          Created: dateAndTime(run.createdAt),
        }}
      />
      <Group
        title="Workspace"
        values={{
          Repository: run.repository,
          Folder: run.folder,
          Branch: run.changes.branch && <span className="mono">{run.changes.branch}</span>,
          Changes: run.endedAt && changes,
        }}
      />
      <Group
        title={run.familyUsage ? "Usage, with its family" : "Usage"}
        values={{
          Cost: usage.turns > 0 && `${cost}${usage.estimated ? ", estimated" : ""}`,
          Turns: usage.turns > 0 && number(usage.turns),
          "Tokens in": tokens(usage.inputTokens),
          "Tokens out": tokens(usage.outputTokens),
          "Cache read": tokens(usage.cacheReadTokens),
          "Cache write": tokens(usage.cacheWriteTokens),
        }}
      />
    </aside>
  );
}
