import { PlayIcon } from "@radix-ui/react-icons";
import { RadioGroup } from "@radix-ui/themes";
import { answer, api, type Schema } from "../api/client";
import { useRights } from "../app/rights";
import { count } from "../lib/format";
import { Action } from "../ui/Action";
import { RunLink } from "../ui/Links";

type Rule = Schema<"Trigger">;

async function fire(trigger: string) {
  const params = { query: { skipped: true } };
  const started = await answer(api.POST("/v1/runs", { params, body: { trigger } }));
  const { runs, skipped } = "runs" in started ? started : { runs: [started].flat(), skipped: [] };
  return (
    <>
      {runs.length === 1 && runs[0] ? (
        <>
          Started run <RunLink id={runs[0].id} />.
        </>
      ) : (
        `Started ${count(runs.length, "run")}.`
      )}
      {skipped.map(({ repository, message }) => `\nSkipped ${repository}: ${message}`).join("")}
    </>
  );
}

// Lets the person fire one of these rules, where any of them can be fired by hand.
export function FireRule({ rules, compact }: { rules: Rule[]; compact?: boolean }) {
  const { mayOperate } = useRights();
  const choices = rules.filter((rule) => rule.type === "cron");
  if (!mayOperate || !choices[0]) return null;
  const fields = (
    <RadioGroup.Root name="rule" defaultValue={choices[0].id} aria-label="Rule" className="choices">
      {choices.map(({ id, work, repositories }) => (
        <RadioGroup.Item key={id} value={id}>
          <strong>{id}</strong>
          <span className="muted">{[work, ...repositories].join(" · ")}</span>
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
  return (
    <Action
      label={compact ? "Fire" : "Fire a rule"}
      icon={<PlayIcon />}
      size={compact ? "1" : undefined}
      primary={!compact}
      confirm={{
        title: "Fire a rule",
        description: "The rule runs now, as it would on its schedule. Its model calls cost money.",
        fields,
        submit: "Start the run",
      }}
      act={(field) => fire(field("rule"))}
    />
  );
}

export function ResumeRule({ trigger, primary }: { trigger: string; primary?: boolean }) {
  if (!useRights().mayOperate) return null;
  return (
    <Action
      label="Resume"
      size="1"
      primary={primary}
      confirm={{
        title: `Resume ${trigger}?`,
        description: "The rule runs on its schedule again, where it had paused.",
        submit: "Resume the rule",
      }}
      act={() =>
        answer(api.POST("/v1/resume", { body: { trigger } })).then(() => `Resumed ${trigger}.`)
      }
    />
  );
}
