import { Badge } from "@radix-ui/themes";
import { Link } from "wouter";
import type { Run } from "../api/client";
import { usd } from "../lib/format";
import { costOf, lookOf, placeOf, runPath, titleOf } from "../lib/runs";
import { PullRequest } from "./Links";
import { StatusIcon } from "./Status";
import { Elapsed, Time } from "./Time";

export function RunRow({ run }: { run: Run }) {
  const look = lookOf(run);
  return (
    <div className="row run-row" data-run={run.id}>
      <StatusIcon {...look} />
      <span className="run-name">
        <Link className="row-link clip" href={runPath(run.id)} data-row>
          {titleOf(run)}
        </Link>
        {run.role !== "root" && !run.prompt && <Badge color="gray">{run.role}</Badge>}
        <PullRequest changes={run.changes} />
      </span>
      <span className="run-facts muted">
        <span className="run-state" data-tone={look.shape === "check" ? undefined : look.tone}>
          {look.label}
        </span>
        <span className="run-place clip">{placeOf(run)}</span>
        <span className="run-rule clip">{run.trigger ?? run.source}</span>
        <span className="run-took figure">
          {run.startedAt && <Elapsed from={run.startedAt} to={run.endedAt} />}
        </span>
        <span className="run-cost figure">{usd(costOf(run))}</span>
        <span className="run-age figure">
          <Time at={run.createdAt} />
        </span>
      </span>
    </div>
  );
}
