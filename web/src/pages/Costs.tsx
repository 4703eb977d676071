import { BarChartIcon } from "@radix-ui/react-icons";
import { Button, Progress } from "@radix-ui/themes";
import { useState } from "react";
import type { Schema } from "../api/client";
import { useBudgets, useCosts } from "../api/queries";
import { useRights } from "../app/rights";
import { calendarDay, count, number, roughly, usd } from "../lib/format";
import { type Bar, BarChart } from "../ui/Charts";
import { usePeriod } from "../ui/Filters";
import { Card, Empty, Loaded, Page } from "../ui/Page";

type Group = Schema<"CostGroup">;

const dayLength = 86_400_000;
const windows = { daily: "Today", weekly: "This week", monthly: "This month" };
const sum = (groups: Group[], part: (group: Group) => number | null) =>
  groups.reduce((total, group) => total + (part(group) ?? 0), 0);

function BudgetTile({ window, spent, limit }: Schema<"Budget">) {
  const shares = [
    ...(limit.usd === null ? [] : [limit.usd ? spent.usd / limit.usd : 1]),
    ...(limit.starts === null ? [] : [limit.starts ? spent.starts / limit.starts : 1]),
  ];
  const used = Math.min(1, Math.max(0, ...shares));
  const starts =
    limit.starts === null
      ? count(spent.starts, "start")
      : `${number(spent.starts)} of ${count(limit.starts, "start")}`;
  return (
    <section className="card tile" aria-label={windows[window]}>
      <h2>{windows[window]}</h2>
      <p>
        <strong>{usd(spent.usd)}</strong> {limit.usd !== null && `of ${usd(limit.usd)}`}
      </p>
      {shares.length > 0 && (
        <Progress
          size="1"
          value={100 * used}
          color={used >= 1 ? "red" : used >= 0.8 ? "amber" : undefined}
          aria-label="Share of the budget that is used"
        />
      )}
      <small>{shares.length > 0 ? starts : `${starts} · no budget`}</small>
    </section>
  );
}

function Budgets() {
  return useBudgets().data?.map((budget) => <BudgetTile key={budget.window} {...budget} />);
}

// Gives every day a bar. The node counts days in its own time zone, so its days may reach beyond
// the browser's at either end.
function dailyBars(groups: Group[], days: number): Bar[] {
  const now = new Date();
  const byDay = new Map(groups.map((group) => [Date.parse(group.day ?? ""), group]));
  const last = Math.max(
    Date.UTC(now.getFullYear(), now.getMonth(), now.getDate()),
    ...byDay.keys(),
  );
  const first = Math.min(last - (days - 1) * dayLength, ...byDay.keys());
  return Array.from({ length: (last - first) / dayLength + 1 }, (_, index) => {
    const day = first + index * dayLength;
    const group = byDay.get(day);
    const note = count(group?.runs ?? 0, "run");
    return { label: calendarDay(day), value: group?.costUsd ?? 0, note };
  });
}

function BudgetedChart({ bars }: { bars: Bar[] }) {
  const daily = useBudgets().data?.find(({ window }) => window === "daily");
  return <BarChart bars={bars} limit={daily?.limit.usd ?? null} />;
}

const breakdowns = [
  { by: "trigger", title: "By rule", none: "Started by hand" },
  { by: "model", title: "By model", none: "No model" },
  { by: "repository", title: "By repository", none: "No repository" },
] as const;
const shownAtFirst = 8;

function Breakdown({ by, title, none, days }: (typeof breakdowns)[number] & { days: number }) {
  const [showsAll, setShowsAll] = useState(false);
  return (
    <Card title={title}>
      <Loaded query={useCosts({ by, days })}>
        {(groups) => {
          const sorted = groups.toSorted((a, b) => (b.costUsd ?? 0) - (a.costUsd ?? 0));
          const highest = sorted[0]?.costUsd || 1;
          return (
            <>
              <ul className="ranking">
                {sorted.slice(0, showsAll ? undefined : shownAtFirst).map((group) => (
                  <li
                    key={group[by] ?? ""}
                    title={`${group[by] ?? none}: ${count(group.runs, "run")}`}
                  >
                    <span className={by === "repository" ? "clip clip-start" : "clip"}>
                      <bdi>{group[by] ?? none}</bdi>
                    </span>
                    <span className="figure">
                      {group.costUsd === null ? "Unknown" : usd(group.costUsd)}
                    </span>
                    <span className="meter">
                      <span style={{ width: `${(100 * (group.costUsd ?? 0)) / highest}%` }} />
                    </span>
                  </li>
                ))}
              </ul>
              {!showsAll && sorted.length > shownAtFirst && (
                <Button size="1" variant="soft" color="gray" onClick={() => setShowsAll(true)}>
                  Show all {sorted.length}
                </Button>
              )}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

function Spending({ groups, days }: { groups: Group[]; days: number }) {
  const { seesNode } = useRights();
  const bars = dailyBars(groups, days);
  const tokens = sum(groups, (group) => group.inputTokens + group.outputTokens);
  const caveats = [
    groups.some((group) => group.costUsd === null) && "Some costs are unknown, and not counted.",
    groups.some((group) => group.estimated) && "Some costs are estimates.",
  ];
  return (
    <div className="scroll padded">
      <div className="tiles">
        <section className="card tile" aria-label="Total">
          <h2>Last {days} days</h2>
          <p>
            <strong>{usd(sum(groups, (group) => group.costUsd))}</strong>
          </p>
          <small>
            {count(
              sum(groups, (group) => group.runs),
              "run",
            )}{" "}
            · {roughly(tokens)} tokens
          </small>
        </section>
        {seesNode && <Budgets />}
      </div>
      {groups.length === 0 ? (
        <Empty icon={<BarChartIcon />} title={`Nothing was spent in these ${days} days`}>
          The cost of an attempt shows here once it has ended.
        </Empty>
      ) : (
        <>
          <Card title="By day" aside={caveats.filter(Boolean).join(" ")}>
            {seesNode ? <BudgetedChart bars={bars} /> : <BarChart bars={bars} limit={null} />}
          </Card>
          <div className="columns">
            {breakdowns.map((breakdown) => (
              <Breakdown key={breakdown.by} {...breakdown} days={days} />
            ))}
          </div>
        </>
      )}
    </div>
  );
}

export function Costs() {
  const { days, control } = usePeriod();
  // The breakdowns are asked for now, so that they do not wait for the days.
  useCosts({ by: "trigger", days });
  useCosts({ by: "model", days });
  useCosts({ by: "repository", days });
  return (
    <Page title="Costs" tools={control}>
      <Loaded query={useCosts({ by: "day", days })}>
        {(groups) => <Spending groups={groups} days={days} />}
      </Loaded>
    </Page>
  );
}
