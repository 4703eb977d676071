import { ClockIcon, LightningBoltIcon } from "@radix-ui/react-icons";
import { Badge } from "@radix-ui/themes";
import { Link } from "wouter";
import type { Schema } from "../api/client";
import { useResults, useRules } from "../api/queries";
import { dash, percent, usd } from "../lib/format";
import { runPath, stateLooks } from "../lib/runs";
import { usePeriod } from "../ui/Filters";
import { Empty, Loaded, Page } from "../ui/Page";
import { StatusIcon } from "../ui/Status";
import { Time } from "../ui/Time";
import { FireRule, ResumeRule } from "./RuleActions";

type Results = Schema<"TriggerResults">;

function Merged({ results }: { results: Results | undefined }) {
  const fates = (["merged", "closed", "open"] as const).filter((fate) => results?.[fate]);
  if (!results || fates.length === 0) return <span className="muted">{dash}</span>;
  return (
    <>
      <div className="merged">
        <span className="fates" aria-hidden>
          {fates.map((fate) => (
            <span key={fate} data-fate={fate} style={{ flexGrow: results[fate] }} />
          ))}
        </span>
        {results.mergedShare !== null && percent(results.mergedShare)}
      </div>
      <small>{fates.map((fate) => `${results[fate]} ${fate}`).join(", ")}</small>
    </>
  );
}

function RuleRow({ rule, results }: { rule: Schema<"Trigger">; results: Results | undefined }) {
  const { id, lastRun, paused } = rule;
  return (
    <tr className="row">
      <th scope="row">
        <div className="rule-name">
          {rule.type === "cron" ? <ClockIcon /> : <LightningBoltIcon />}
          <Link className="row-link" href={`/runs?rule=${encodeURIComponent(id)}`} data-row>
            {id}
          </Link>
          {paused.length > 0 && <Badge color="amber">Paused</Badge>}
        </div>
        <small className="clamp">
          {[`${rule.type} ${rule.when}`, rule.work, ...rule.repositories]
            .filter(Boolean)
            .join(" · ")}
        </small>
        {paused.map(({ repository, cause }) => (
          <small key={repository} data-tone="amber">
            {repository}: {cause}
          </small>
        ))}
      </th>
      <td data-label="Next run">
        {rule.next ? <Time at={rule.next} /> : <span className="muted">On an event</span>}
      </td>
      <td data-label="Last run">
        {lastRun ? (
          <Link className="last-run raised" href={runPath(lastRun.id)}>
            <StatusIcon {...stateLooks[lastRun.state]} />
            <Time at={lastRun.createdAt} />
          </Link>
        ) : (
          <span className="muted">Never</span>
        )}
      </td>
      <td data-label="Pull requests merged">
        <Merged results={results} />
      </td>
      <td data-label="Cost per merge" className="figure">
        {usd(results?.costPerMergedUsd)}
        {!!results?.costUsd && <small>{usd(results.costUsd)} in all</small>}
      </td>
      <td className="rule-actions">
        <div className="tools raised">
          {paused.length > 0 && <ResumeRule trigger={id} />}
          <FireRule rules={[rule]} compact />
        </div>
      </td>
    </tr>
  );
}

export function Rules() {
  const { days, control } = usePeriod();
  const results = useResults(days).data;
  return (
    <Page title="Rules" tools={control}>
      <Loaded query={useRules()}>
        {(rules) =>
          rules.length === 0 ? (
            <Empty icon={<LightningBoltIcon />} title="No rules yet">
              A rule starts runs on a schedule, or on a forge's events. Add one under{" "}
              <code>triggers</code> in <code>troupe.yaml</code>, and run <code>troupe reload</code>.
            </Empty>
          ) : (
            <div className="scroll">
              <table className="table rules">
                <thead>
                  <tr>
                    <th>Rule</th>
                    <th>Next run</th>
                    <th>Last run</th>
                    <th>Pull requests merged</th>
                    <th className="figure">Cost per merge</th>
                    <th aria-label="Actions" />
                  </tr>
                </thead>
                <tbody>
                  {rules.map((rule) => (
                    <RuleRow
                      key={rule.id}
                      rule={rule}
                      results={results?.find(({ trigger }) => trigger === rule.id)}
                    />
                  ))}
                </tbody>
              </table>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
