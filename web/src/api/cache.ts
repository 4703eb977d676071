import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { ApiError } from "./client";

const hasStatus = (error: Error, test: (status: number) => boolean) =>
  error instanceof ApiError && test(error.status);

export function checkSession() {
  void cache.invalidateQueries({ queryKey: ["session"] }, { cancelRefetch: false });
}

function onError(error: Error) {
  if (hasStatus(error, (status) => status === 401)) checkSession();
}

export const cache: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    queries: {
      // The event stream says when an answer is out of date, so none expires by itself.
      staleTime: Number.POSITIVE_INFINITY,
      // A node on loopback answers even when the browser is offline.
      networkMode: "always",
      retry: (failures, error) =>
        failures < 2 && hasStatus(error, (status) => status === 0 || status >= 502),
    },
    mutations: { networkMode: "always" },
  },
});
