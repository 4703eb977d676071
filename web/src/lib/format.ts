const numbers = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const dollars = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });

export const dash = "–";

export const number = (value: number) => numbers.format(value);
export const roughly = (value: number) => compact.format(value);
export const percent = (share: number) => `${Math.round(100 * share)}%`;

export function usd(amount: number | null | undefined) {
  if (amount === null || amount === undefined) return dash;
  return amount > 0 && amount < 0.1
    ? `$${Math.max(amount, 0.001).toFixed(3)}`
    : dollars.format(amount);
}

export const count = (value: number, noun: string) =>
  `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

// Turns a code such as "cost-budget" into "Cost budget".
export function words(code: string) {
  return code.charAt(0).toUpperCase() + code.slice(1).replace(/[-_.]/g, " ");
}

// Gives a span of time in its largest unit, and with `exact` in the next one too.
export function duration(milliseconds: number, exact = true) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const parts = [
    [Math.floor(seconds / 86_400), "d"],
    [Math.floor(seconds / 3600) % 24, "h"],
    [Math.floor(seconds / 60) % 60, "m"],
    [seconds % 60, "s"],
  ] as const;
  const first = parts.findIndex(([value]) => value > 0);
  if (first < 0) return milliseconds > 0 ? "<1s" : "0s";
  const shown = parts.slice(first, first + (exact ? 2 : 1)).filter(([value]) => value > 0);
  return shown.map((part) => part.join("")).join(" ");
}

const timeFormat = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time: string | number) => format.format(new Date(time));
};

export const dateAndTime = timeFormat({ dateStyle: "medium", timeStyle: "medium" });
export const longDay = timeFormat({ dateStyle: "full" });
export const timeOfDay = timeFormat({ timeStyle: "medium", hourCycle: "h23" });
export const calendarDay = timeFormat({ month: "short", day: "numeric", timeZone: "UTC" });
