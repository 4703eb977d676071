import { CheckIcon } from "@radix-ui/react-icons";
import { Button } from "@radix-ui/themes";
import { Link } from "wouter";
import { answer, api, type Schema } from "../api/client";
import { useInbox } from "../api/queries";
import { usd } from "../lib/format";
import { costOf, type Look, placeOf, runPath, titleOf } from "../lib/runs";
import { Action } from "../ui/Action";
import { PullRequest } from "../ui/Links";
import { Empty, Loaded, Page } from "../ui/Page";
import { StatusIcon } from "../ui/Status";
import { Time } from "../ui/Time";
import { ResumeRule } from "./RuleActions";
import { RunActions } from "./RunActions";

type Item = Schema<"InboxItem">;

const groups: Record<Item["kind"], Look> = {
  question: { label: "Questions", tone: "purple", shape: "question" },
  exec: { label: "Commands to approve", tone: "purple", shape: "alert" },
  manual: { label: "Work for a person", tone: "amber", shape: "ring" },
  blocked: { label: "Blocked by a check or a review", tone: "amber", shape: "alert" },
  kept: { label: "Changes kept back", tone: "amber", shape: "dash" },
  limit: { label: "Stopped at a limit", tone: "amber", shape: "pause" },
  failed: { label: "Failed", tone: "red", shape: "cross" },
  "paused-rule": { label: "Paused rules", tone: "gray", shape: "pause" },
};

// Quotes show where each argument ends, and escapes show characters that would be invisible.
function commandLine({ argv }: Schema<"Exec">) {
  const escaped = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  const quoted = (word: string) => JSON.stringify(word).replace(/\p{C}/gu, escaped);
  return argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quoted(word))).join(" ");
}

function ExecActions({ exec }: { exec: Schema<"Exec"> }) {
  const resolve = (decision: "allow-once" | "deny") => async () => {
    const request = { params: { path: { id: exec.id } }, body: { decision } };
    const { alreadyResolved } = await answer(api.POST("/v1/execs/{id}/resolve", request));
    if (alreadyResolved) return "The command had been decided already.";
    return decision === "deny" ? "The command was denied." : "The command was approved.";
  };
  const confirm = {
    title: "Run this command?",
    description: `It was asked for by ${exec.askedBy}, and runs once, ${exec.run ? "in the run's attempt" : "on the node itself"}.`,
    fields: <pre className="code">{commandLine(exec)}</pre>,
    submit: "Run it once",
  };
  return (
    <>
      <Action label="Deny" size="1" act={resolve("deny")} />
      <Action label="Approve" size="1" primary confirm={confirm} act={resolve("allow-once")} />
    </>
  );
}

function ItemRow({ item }: { item: Item }) {
  const { run, exec, trigger, actions } = item;
  return (
    <li className="row inbox-row" data-run={run?.id}>
      <StatusIcon {...groups[item.kind]} />
      <div className="inbox-text">
        <div className="inbox-title">
          {exec ? (
            <code className="clip">{commandLine(exec)}</code>
          ) : (
            <Link className="row-link clip" href={run ? runPath(run.id) : "/rules"} data-row>
              {run ? titleOf(run) : trigger}
            </Link>
          )}
          {run && <PullRequest changes={run.changes} />}
          <span className="muted facts">
            <span className="clip">{run ? placeOf(run) : (item.repository ?? exec?.askedBy)}</span>
            {run && !!costOf(run) && <span>{usd(costOf(run))}</span>}
            <Time at={item.since} />
          </span>
        </div>
        <p className="muted clamp">{item.message}</p>
      </div>
      <div className="tools raised">
        {exec && <ExecActions exec={exec} />}
        {run && <RunActions run={run} actions={actions} primary={actions[0]} size="1" />}
        {item.kind === "paused-rule" && trigger && <ResumeRule trigger={trigger} primary />}
      </div>
    </li>
  );
}

const keyOf = (item: Item) => item.exec?.id ?? item.run?.id ?? `${item.trigger} ${item.repository}`;

function Items({ items, more }: Schema<"Inbox">) {
  if (items.length === 0) {
    const toRuns = (
      <Button asChild variant="surface" color="gray">
        <Link href="/runs">See the runs</Link>
      </Button>
    );
    return (
      <Empty icon={<CheckIcon />} title="Nothing needs you" action={toRuns}>
        Questions from agents, blocked work and failures will show up here.
      </Empty>
    );
  }
  return (
    <div className="scroll">
      {Object.entries(groups).map(([kind, { label }]) => {
        const members = items.filter((item) => item.kind === kind);
        if (members.length === 0) return null;
        return (
          <section key={kind} aria-label={label}>
            <h2 className="group-head">
              {label} <span className="muted">{members.length}</span>
            </h2>
            <ul>
              {members.map((item) => (
                <ItemRow key={keyOf(item)} item={item} />
              ))}
            </ul>
          </section>
        );
      })}
      {more && <p className="list-end">Older items will appear as you deal with these.</p>}
    </div>
  );
}

export function Inbox() {
  return (
    <Page title="Inbox">
      <Loaded query={useInbox()}>{(inbox) => <Items {...inbox} />}</Loaded>
    </Page>
  );
}
