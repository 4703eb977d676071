// These functions put a run's record into words.
import type { Run, RunState } from "../api/client";
import { words } from "./format";

export type Tone = "gray" | "blue" | "green" | "amber" | "red" | "purple";
export type Shape = "ring" | "spin" | "pause" | "check" | "cross" | "dash" | "alert" | "question";

export interface Look {
  label: string;
  tone: Tone;
  shape: Shape;
}

export const stateLooks: Record<RunState, Look> = {
  queued: { label: "Queued", tone: "gray", shape: "ring" },
  held: { label: "Held", tone: "amber", shape: "pause" },
  running: { label: "Running", tone: "blue", shape: "spin" },
  manual_required: { label: "Needs a person", tone: "amber", shape: "alert" },
  completed: { label: "Completed", tone: "green", shape: "check" },
  failed: { label: "Failed", tone: "red", shape: "cross" },
  refused: { label: "Refused", tone: "red", shape: "dash" },
  timed_out: { label: "Timed out", tone: "red", shape: "alert" },
  cancelled: { label: "Cancelled", tone: "gray", shape: "cross" },
  unknown_exit: { label: "Lost", tone: "red", shape: "question" },
  skipped: { label: "Skipped", tone: "gray", shape: "dash" },
};

export const checkLooks = {
  passed: { label: "Passed", tone: "green", shape: "check" },
  failed: { label: "Failed", tone: "red", shape: "cross" },
  none: { label: "Not run", tone: "gray", shape: "ring" },
} satisfies Record<string, Look>;

// Troupe runs the check on each of these.
export const trials = [
  ["base", "Without this change"],
  ["testsOnly", "With only its tests"],
  ["result", "With this change"],
] as const;

export function lookOf(run: Run): Look {
  if (run.awaitsAnswer) return { label: "Has a question", tone: "purple", shape: "question" };
  if (run.loop?.state === "running" && run.state === "completed") {
    return { ...stateLooks.running, label: "In review" };
  }
  if (run.loop?.state === "blocked") return { label: "Blocked", tone: "amber", shape: "alert" };
  if (run.reason === "check-passed") return checkLooks.passed;
  if (run.reason === "check-failed") return checkLooks.failed;
  return stateLooks[run.state];
}

export const shortId = (id: string) => id.slice(0, 8);
export const runPath = (id: string) => `/runs/${encodeURIComponent(id)}`;
export const costOf = (run: Run) => (run.familyUsage ?? run.usage).costUsd;

// A record's lists are cut short, so their lengths alone would be too low.
export const countOf = ({ changes }: Run, list: keyof Run["changes"]["unlisted"]) =>
  changes[list].length + changes.unlisted[list];

export function titleOf(run: Run) {
  if (run.role === "check") {
    const trial = trials.find(([name]) => name === run.prompt);
    return `Check ${trial?.[1].toLowerCase() ?? ""}`;
  }
  if (run.prompt) return `Review: ${run.prompt}`;
  return run.title || run.flow || run.command || `${words(run.driver)} run`;
}

// Names the repository with its issue or pull request, or else the folder.
export function placeOf(run: Run) {
  if (!run.repository) return run.folder?.split("/").at(-1) ?? "";
  const subject = run.issue ?? run.pullRequest;
  return subject === undefined ? run.repository : `${run.repository}#${subject}`;
}
