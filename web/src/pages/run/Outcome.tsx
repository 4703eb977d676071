import type { RunDetails } from "../../api/client";
import { usd } from "../../lib/format";
import { costOf, lookOf, placeOf, titleOf } from "../../lib/runs";
import { ExternalLink, PullRequest, RunLink } from "../../ui/Links";
import { StatusIcon } from "../../ui/Status";
import { Elapsed, Time } from "../../ui/Time";

// This head of a run's page says how the run stands, whichever tab is open.
export function Outcome({ run, withMessage }: { run: RunDetails; withMessage: boolean }) {
  const look = lookOf(run);
  const cost = costOf(run);
  const startsAt = run.retryAt ?? run.heldUntil;
  const message = run.waiting ?? (withMessage ? run.message : null);
  return (
    <section className="outcome" aria-label="Outcome">
      <h1 className="clamp">{titleOf(run)}</h1>
      <div className="outcome-facts">
        <strong className="state" data-tone={look.tone}>
          <StatusIcon {...look} />
          <span>{look.label}</span>
        </strong>
        <PullRequest changes={run.changes} long />
        <span className="facts muted">
          {placeOf(run) && (
            <span>
              <ExternalLink url={run.subjectUrl}>{placeOf(run)}</ExternalLink>
            </span>
          )}
          {run.startedAt && (
            <span>
              <Elapsed from={run.startedAt} to={run.endedAt} />
            </span>
          )}
          {!!cost && <span>{usd(cost)}</span>}
          <Time at={run.endedAt ?? run.createdAt} />
          {startsAt && !run.endedAt && (
            <span>
              Starts <Time at={startsAt} />
            </span>
          )}
          {run.behind && (
            <span>
              Waits for <RunLink id={run.behind} />
            </span>
          )}
          {run.continuedBy && (
            <span>
              Continued in <RunLink id={run.continuedBy} />
            </span>
          )}
        </span>
      </div>
      {message && <p className="clamp muted">{message}</p>}
    </section>
  );
}
