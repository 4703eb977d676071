import { ChevronDownIcon, MagnifyingGlassIcon } from "@radix-ui/react-icons";
import { Button, Kbd, SegmentedControl, TextField } from "@radix-ui/themes";
import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { useRepositories, useRules } from "../api/queries";
import { useChoice, useParam } from "../lib/address";
import { useShortcuts } from "../lib/keys";
import { Empty } from "./Page";

interface SelectProps {
  label: string;
  value: string;
  options: (readonly [value: string, text: string])[];
  onChange: (value: string) => void;
}

// The browser's own list suits phones best, and Radix's would need an inline style sheet.
export function Select({ label, value, options, onChange }: SelectProps) {
  const known = options.some(([option]) => option === value);
  return (
    <span className="select" data-set={value !== options[0]?.[0]}>
      <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
        {[...options, ...(known ? [] : [[value, value]])].map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
      <ChevronDownIcon />
    </span>
  );
}

export function Search(props: { label: string; value: string; onChange: (text: string) => void }) {
  const input = useRef<HTMLInputElement>(null);
  const [draft, setDraft] = useState<string | null>(null);
  const commit = useEffectEvent((text: string) => {
    props.onChange(text);
    setDraft(null);
  });
  useEffect(() => {
    if (draft === null) return undefined;
    const timer = setTimeout(commit, 200, draft);
    return () => clearTimeout(timer);
  }, [draft]);
  useShortcuts({ "/": () => input.current?.select() });
  return (
    <TextField.Root
      ref={input}
      className="search"
      aria-label={props.label}
      placeholder={props.label}
      value={draft ?? props.value}
      onChange={(event) => setDraft(event.target.value)}
      onKeyDown={(event) => ["Escape", "Enter"].includes(event.key) && event.currentTarget.blur()}
    >
      <TextField.Slot>
        <MagnifyingGlassIcon />
      </TextField.Slot>
      <TextField.Slot className="wide-only">
        <Kbd size="1">/</Kbd>
      </TextField.Slot>
    </TextField.Root>
  );
}

const ages = { "1": "Last 24 hours", "7": "Last 7 days", "30": "Last 30 days" };

// Returns the filters that runs and deliveries share, and the controls that set them.
export function useCommonFilters() {
  const [repository, setRepository] = useParam("repository");
  const [rule, setRule] = useParam("rule");
  const [days, setDays] = useChoice("days", ages, "");
  const repositories = useRepositories().data ?? [];
  const rules = useRules().data ?? [];
  const since = useMemo(
    () => (days ? new Date(Date.now() - Number(days) * 86_400_000).toISOString() : undefined),
    [days],
  );
  const controls = (
    <>
      <Select
        label="Repository"
        value={repository}
        options={[["", "Any repository"], ...repositories.map((name) => [name, name] as const)]}
        onChange={setRepository}
      />
      <Select
        label="Rule"
        value={rule}
        options={[["", "Any rule"], ...rules.map(({ id }) => [id, id] as const)]}
        onChange={setRule}
      />
      <Select
        label="Time"
        value={days}
        options={[["", "Any time"], ...Object.entries(ages)]}
        onChange={setDays}
      />
    </>
  );
  const filter = { repository: repository || undefined, trigger: rule || undefined, since };
  return { filter, controls };
}

export function NoMatch({ what }: { what: string }) {
  const [path] = useLocation();
  const clear = (
    <Button asChild variant="surface" color="gray">
      <Link href={path}>Clear the filters</Link>
    </Button>
  );
  return (
    <Empty icon={<MagnifyingGlassIcon />} title={`No ${what} match`} action={clear}>
      Try a longer time, or fewer filters.
    </Empty>
  );
}

const periods = { "7": "7 days", "30": "30 days", "90": "90 days" };

// Returns the number of days that totals cover, and the control that sets it.
export function usePeriod() {
  const [days, setDays] = useChoice("days", periods, "30");
  const control = (
    <SegmentedControl.Root size="1" value={days} onValueChange={setDays} aria-label="Period">
      {Object.entries(periods).map(([value, text]) => (
        <SegmentedControl.Item key={value} value={value}>
          {text}
        </SegmentedControl.Item>
      ))}
    </SegmentedControl.Root>
  );
  return { days: Number(days), control };
}
