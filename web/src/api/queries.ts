// The first member of a query's key is its topic, by which live.ts refreshes it.
import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { answer, api } from "./client";
import type { paths } from "./schema";

type QueryOf<Path extends keyof paths> = paths[Path]["get"] extends {
  parameters: { query?: infer Query };
}
  ? Query
  : never;

const runsPerPage = 50;

export const useSession = () =>
  useQuery({ queryKey: ["session"], queryFn: () => answer(api.GET("/v1/session")) });

export const useInbox = () =>
  useQuery({ queryKey: ["inbox"], queryFn: () => answer(api.GET("/v1/inbox")) });

export const useRuns = (filter: QueryOf<"/v1/runs">) =>
  useInfiniteQuery({
    queryKey: ["runs", filter],
    queryFn: ({ pageParam: before, signal }) => {
      const query = { ...filter, before, limit: runsPerPage };
      return answer(api.GET("/v1/runs", { params: { query }, signal }));
    },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => (page.length < runsPerPage ? undefined : page.at(-1)?.id),
    select: (data) => data.pages.flat(),
    placeholderData: keepPreviousData,
  });

export const useRun = (id: string) =>
  useQuery({
    queryKey: ["run", id],
    queryFn: () => answer(api.GET("/v1/runs/{id}", { params: { path: { id } } })),
  });

export const useChangedFiles = (id: string) =>
  useQuery({
    queryKey: ["diff", id, "files"],
    queryFn: () => answer(api.GET("/v1/runs/{id}/files", { params: { path: { id } } })),
  });

export const usePatches = (id: string, query: { after: string; limit: number }) =>
  useQuery({
    queryKey: ["diff", id, query],
    queryFn: ({ signal }) =>
      answer(api.GET("/v1/runs/{id}/diff", { params: { path: { id }, query }, signal })),
    gcTime: 30_000,
    // A new file moves the start of the pages behind it, whose patches should stay in view.
    placeholderData: keepPreviousData,
  });

export const useRepositories = () =>
  useQuery({ queryKey: ["repositories"], queryFn: () => answer(api.GET("/v1/repositories")) });

export const useRules = () =>
  useQuery({ queryKey: ["rules"], queryFn: () => answer(api.GET("/v1/triggers")) });

export const useResults = (days: number) =>
  useQuery({
    queryKey: ["totals", "results", days],
    queryFn: () => answer(api.GET("/v1/results", { params: { query: { days } } })),
    placeholderData: keepPreviousData,
  });

export const useCosts = (query: QueryOf<"/v1/costs">) =>
  useQuery({
    queryKey: ["totals", "costs", query],
    queryFn: () => answer(api.GET("/v1/costs", { params: { query } })),
    placeholderData: keepPreviousData,
  });

export const useBudgets = () =>
  useQuery({ queryKey: ["totals", "budgets"], queryFn: () => answer(api.GET("/v1/budgets")) });

export const useDeliveries = (query: QueryOf<"/v1/deliveries">) =>
  useQuery({
    queryKey: ["deliveries", query],
    queryFn: () => answer(api.GET("/v1/deliveries", { params: { query } })),
    placeholderData: keepPreviousData,
  });

export const useNodeStatus = () =>
  useQuery({ queryKey: ["status"], queryFn: () => answer(api.GET("/v1/status")) });

// No event tells of an actor's counters or a node's lease, so these are polled.
export const everySecond = { refetchInterval: 1000, retry: false, gcTime: 0 };

export const useNodes = () =>
  useQuery({ queryKey: ["nodes"], queryFn: () => answer(api.GET("/v1/nodes")), ...everySecond });

export const useActors = (node: string) =>
  useQuery({
    queryKey: ["actors", node],
    queryFn: () => answer(api.GET("/v1/actors", { params: { query: { node } } })),
    ...everySecond,
  });
