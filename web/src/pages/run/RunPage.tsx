import { ChevronRightIcon, MagnifyingGlassIcon } from "@radix-ui/react-icons";
import { Tabs } from "@radix-ui/themes";
import { useState } from "react";
import { Link, Redirect, useLocation } from "wouter";
import { ApiError, type RunDetails } from "../../api/client";
import { useRun } from "../../api/queries";
import { useChoice, useParam } from "../../lib/address";
import { number } from "../../lib/format";
import { useShortcuts } from "../../lib/keys";
import { countOf, runPath, shortId, titleOf } from "../../lib/runs";
import { Empty, Loaded, Page } from "../../ui/Page";
import { RunActions } from "../RunActions";
import { Changes, DiffHeadStart } from "./Changes";
import { Outcome } from "./Outcome";
import { Result } from "./Result";
import { Timeline } from "./Timeline";
import { Transcript } from "./Transcript";

const tabs = {
  result: { label: "Result", View: Result },
  transcript: { label: "Transcript", View: Transcript },
  diff: { label: "Diff", View: Changes },
  timeline: { label: "Timeline", View: Timeline },
};

function RunView({ run }: { run: RunDetails }) {
  // A run that has not ended has no result, so it opens on its steps. The tab stays when it ends.
  const [first] = useState<keyof typeof tabs>(run.endedAt ? "result" : "transcript");
  const [tab, setTab] = useChoice("tab", tabs, first);
  useShortcuts(
    Object.fromEntries(Object.keys(tabs).map((name, index) => [index + 1, () => setTab(name)])),
  );
  const { View } = tabs[tab];
  const files = countOf(run, "files") + countOf(run, "withheld");
  return (
    <Tabs.Root className="fill" value={tab} onValueChange={setTab}>
      <Outcome run={run} withMessage={tab !== "result"} />
      <Tabs.List className="run-tabs">
        {Object.entries(tabs).map(([name, { label }]) => (
          <Tabs.Trigger key={name} value={name}>
            {label}
            {name === "diff" && files > 0 && <span className="tab-count">{number(files)}</span>}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <Tabs.Content className="fill" value={tab} tabIndex={-1}>
        <View run={run} />
      </Tabs.Content>
    </Tabs.Root>
  );
}

export function RunPage({ id }: { id: string }) {
  const query = useRun(id);
  const [, navigate] = useLocation();
  const [tab] = useParam("tab");
  const run = query.data;
  // The node also takes the start of an id, but its events name the whole one.
  if (run && run.id !== id) return <Redirect to={runPath(run.id) + location.search} replace />;
  const isMissing = query.error instanceof ApiError && query.error.status === 404;
  const heading = (
    <div className="crumbs">
      <Link href="/runs">Runs</Link>
      <ChevronRightIcon />
      <span className="mono">{shortId(run?.id ?? id)}</span>
    </div>
  );
  const tools = run && !isMissing && (
    <RunActions
      run={run}
      actions={run.actions}
      primary="answer"
      onContinued={(next) => navigate(runPath(next))}
    />
  );
  return (
    <Page title={run ? titleOf(run) : "Run"} heading={heading} tools={tools}>
      {tab === "diff" && <DiffHeadStart id={id} />}
      {isMissing ? (
        <Empty icon={<MagnifyingGlassIcon />} title="This run is not here">
          It may have been deleted, or belong to a repository where you cannot write.
        </Empty>
      ) : (
        <Loaded query={query}>{(details) => <RunView run={details} />}</Loaded>
      )}
    </Page>
  );
}
