import { useSearchParams } from "wouter";

// Keeps a tab or a filter in the query string, so that a view can be shared and reloaded.
export function useParam(name: string) {
  const [params, setParams] = useSearchParams();
  function set(value: string) {
    const next = new URLSearchParams(location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true });
  }
  return [params.get(name) ?? "", set] as const;
}

// Works like useParam, but gives the fallback for a value that is not one of the choices.
export function useChoice<Choice extends string, Fallback extends string>(
  name: string,
  choices: Record<Choice, unknown>,
  fallback: Fallback,
) {
  const [value, set] = useParam(name);
  return [Object.hasOwn(choices, value) ? (value as Choice) : fallback, set] as const;
}
