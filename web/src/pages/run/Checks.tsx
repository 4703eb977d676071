import { Badge } from "@radix-ui/themes";
import type { RunDetails, Schema } from "../../api/client";
import { number } from "../../lib/format";
import { checkLooks, type Tone, trials } from "../../lib/runs";
import { RunLink } from "../../ui/Links";
import { Card } from "../../ui/Page";
import { StatusIcon } from "../../ui/Status";

const mostFindings = 100;

interface FindingsProps {
  title?: string;
  items: string[];
  unlisted?: number; // The node has left this many out of `items`.
  mono?: true;
}

export function Findings({ title, items, unlisted = 0, mono }: FindingsProps) {
  const distinct = [...new Set(items)];
  if (distinct.length === 0) return null;
  return (
    <div className="findings">
      {title && <h3>{title}</h3>}
      <ul className={mono ? "text mono" : "text"}>
        {distinct.slice(0, mostFindings).map((item) => (
          <li key={item}>{item}</li>
        ))}
        {distinct.length > mostFindings && (
          <li>and {number(distinct.length + unlisted - mostFindings)} more</li>
        )}
      </ul>
    </div>
  );
}

export function Checks({ run: { checks, checked, proof } }: { run: RunDetails }) {
  if (!checks) return null;
  return (
    <Card title="Check" aside={checked && <code>{checked.command}</code>}>
      <ul className="trials">
        {trials.map(([trial, name]) => {
          const verdict = checkLooks[checks[trial] ?? "none"];
          // New tests ought to fail without the change, so that failure is no alarm.
          const tone = trial === "testsOnly" && verdict.tone === "red" ? "gray" : verdict.tone;
          return (
            <li key={trial}>
              <small>{name}</small>
              <span className="state">
                <StatusIcon {...verdict} tone={tone} />
                {verdict.label}
              </span>
            </li>
          );
        })}
      </ul>
      {proof && <p className="text">{proof}</p>}
      <Findings title="Tests that it deleted" items={checked?.deletedTests ?? []} mono />
      <Findings
        title="Changed files that decide what the check runs"
        items={checked?.checkFiles ?? []}
        mono
      />
    </Card>
  );
}

const loopStates: Record<Schema<"Loop">["state"], [string, Tone]> = {
  running: ["Under way", "blue"],
  passed: ["Passed", "green"],
  findings: ["Has findings", "amber"],
  blocked: ["Blocked", "red"],
  "no-match": ["None applied", "gray"],
  incomplete: ["Incomplete", "amber"],
};

function Outcomes({ outcomes }: { outcomes: Schema<"ReviewOutcome">[] }) {
  return outcomes.map(({ prompt, passing, blockers, faults, passes }) => (
    <div key={`${prompt} ${passes}`} className="review">
      <div className="state">
        <StatusIcon {...checkLooks[passing ? "passed" : "failed"]} />
        <strong className="clip">{prompt}</strong>
        {passes.map((id) => (
          <RunLink key={id} id={id} />
        ))}
      </div>
      <Findings items={[...blockers, ...faults]} />
    </div>
  ));
}

export function Reviews({ run: { loop } }: { run: RunDetails }) {
  if (!loop || (!loop.message && loop.outcomes.length + loop.repairs.length === 0)) return null;
  const [label, tone] = loopStates[loop.state];
  return (
    <Card title="Reviews" aside={<Badge color={tone}>{label}</Badge>}>
      {loop.message && <p className="text">{loop.message}</p>}
      <Outcomes outcomes={loop.outcomes} />
      {loop.repairs.map(({ run, outcomes }) => (
        <div key={run} className="repair">
          <h3>
            Before the repair in <RunLink id={run} />
          </h3>
          <Outcomes outcomes={outcomes} />
        </div>
      ))}
    </Card>
  );
}
