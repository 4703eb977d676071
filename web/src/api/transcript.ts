import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { cache } from "./cache";
import { answer, api, type Schema } from "./client";

type Step = Schema<"Step">;

// A row is a step, together with its result if it is a tool call that has ended.
export interface Row {
  step: Step;
  result?: Step;
}

interface Folded extends Omit<Schema<"Transcript">, "steps"> {
  rows: Row[];
  rowOfCall: Map<string, number>; // Only the calls that are under way are in here.
}

function append(earlier: Folded | undefined, { steps, ...piece }: Schema<"Transcript">): Folded {
  const rows = [...(earlier?.rows ?? [])];
  const rowOfCall = new Map(earlier?.rowOfCall);
  for (const step of steps) {
    const index = step.call === null || step.kind === "ran" ? -1 : (rowOfCall.get(step.call) ?? -1);
    const call = rows[index];
    if (call && step.call !== null) {
      rows[index] = { ...call, result: step };
      rowOfCall.delete(step.call);
    } else {
      if (step.kind === "ran" && step.call !== null) rowOfCall.set(step.call, rows.length);
      rows.push({ step });
    }
  }
  return { ...piece, skipped: piece.skipped || (earlier?.skipped ?? false), rows, rowOfCall };
}

// Reads an attempt's steps piece by piece. A refresh asks only for those that are new.
export function useTranscript(id: string, attempt: number) {
  const queryKey = ["transcript", id, attempt];
  const transcript = useQuery({
    queryKey,
    queryFn: async () => {
      const earlier = cache.getQueryData<Folded>(queryKey);
      const params = { path: { id }, query: { attempt, offset: earlier?.next ?? 0 } };
      return append(earlier, await answer(api.GET("/v1/runs/{id}/transcript", { params })));
    },
    structuralSharing: false,
  });
  const { data, refetch } = transcript;
  useEffect(() => {
    if (data?.more) void refetch({ cancelRefetch: false });
  }, [data, refetch]);
  return transcript;
}
