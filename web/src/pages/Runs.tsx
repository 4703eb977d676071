import { PlayIcon } from "@radix-ui/react-icons";
import { useSearch } from "wouter";
import type { Run } from "../api/client";
import { useRules, useRuns } from "../api/queries";
import { useParam } from "../lib/address";
import { count } from "../lib/format";
import { stateLooks } from "../lib/runs";
import { NoMatch, Search, Select, useCommonFilters } from "../ui/Filters";
import { Empty, Loaded, Page } from "../ui/Page";
import { RunRow } from "../ui/RunRow";
import { useVirtualList, VirtualList } from "../ui/VirtualList";
import { FireRule } from "./RuleActions";

const states = Object.entries(stateLooks).map(([state, { label }]) => [state, label] as const);
const idOf = (run: Run) => run.id;

function RunList({ runs, query }: { runs: Run[]; query: ReturnType<typeof useRuns> }) {
  const list = useVirtualList(runs, {
    height: 41,
    keyOf: idOf,
    onEnd: () => {
      if (query.hasNextPage && !query.isFetching && !query.isError) void query.fetchNextPage();
    },
  });
  const end = query.hasNextPage ? "Loading older runs…" : count(runs.length, "run");
  const footer = <p className="list-end">{query.error?.message ?? end}</p>;
  return (
    <VirtualList list={list} label="Runs" footer={footer}>
      {(run) => <RunRow run={run} />}
    </VirtualList>
  );
}

export function Runs() {
  const [search, setSearch] = useParam("search");
  const [state, setState] = useParam("state");
  const [members, setMembers] = useParam("members");
  const { filter, controls } = useCommonFilters();
  const address = useSearch();
  const query = useRuns({
    ...filter,
    search: search.trim() || undefined,
    state: state || undefined,
    roots: members ? undefined : true,
  });
  return (
    <Page title="Runs" tools={<FireRule rules={useRules().data ?? []} />}>
      <search className="filters">
        <Search label="Search runs" value={search} onChange={setSearch} />
        <Select
          label="State"
          value={state}
          options={[["", "Any state"], ["open", "Not ended"], ...states]}
          onChange={setState}
        />
        {controls}
        <Select
          label="Follow-up runs"
          value={members}
          options={[
            ["", "Main runs"],
            ["1", "With follow-ups"],
          ]}
          onChange={setMembers}
        />
      </search>
      <Loaded query={query}>
        {(runs) => {
          if (runs.length > 0) return <RunList key={address} runs={runs} query={query} />;
          if (address) return <NoMatch what="runs" />;
          return (
            <Empty icon={<PlayIcon />} title="No runs yet">
              A run starts from a schedule, from a label or a comment on an issue, or with{" "}
              <code>troupe run</code>.
            </Empty>
          );
        }}
      </Loaded>
    </Page>
  );
}
