import type { ReactNode } from "react";
import { usd } from "../lib/format";

// Returns the least round amount that is at least this one, and that has a round half.
function roundUp(amount: number) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(amount, 0.01)));
  return unit * ([1, 2, 3, 4, 6, 8].find((factor) => factor * unit >= amount) ?? 10);
}

const axis = new Intl.NumberFormat("en", {
  style: "currency",
  currency: "USD",
  maximumFractionDigits: 3,
  trailingZeroDisplay: "stripIfInteger",
});

const share = (part: number, whole: number) => `${(100 * part) / whole}%`;

// The frame is HTML, so its labels keep their size at any width.
function Frame({ top, ticks, children }: { top: number; ticks: string[]; children: ReactNode }) {
  return (
    <figure className="chart">
      <div className="plot">
        {[0, top / 2, top].map((level) => (
          <div key={level} className="gridline" style={{ bottom: share(level, top) }}>
            <span>{axis.format(level)}</span>
          </div>
        ))}
        {children}
      </div>
      <figcaption>
        {[...new Set(ticks)].map((tick) => (
          <span key={tick}>{tick}</span>
        ))}
      </figcaption>
    </figure>
  );
}

export interface Bar {
  label: string;
  value: number;
  note: string;
}

export function BarChart({ bars, limit }: { bars: Bar[]; limit: number | null }) {
  const highest = Math.max(...bars.map((bar) => bar.value));
  // A limit that is far above the bars would flatten them, so it is left out.
  const line = limit !== null && limit <= 4 * highest ? limit : null;
  const top = roundUp(Math.max(highest, line ?? 0));
  const ticks = [bars[0], bars[bars.length >> 1], bars.at(-1)].map((bar) => bar?.label ?? "");
  return (
    <Frame top={top} ticks={ticks}>
      <ul className="bars">
        {bars.map(({ label, value, note }, index) => (
          <li key={label} data-side={index < bars.length / 2 ? "left" : "right"}>
            <div className="bar" style={{ height: share(value, top) }} />
            <div className="bar-tip">
              <strong>{usd(value)}</strong> {label} · {note}
            </div>
          </li>
        ))}
      </ul>
      {line !== null && (
        <div className="limit" style={{ bottom: share(line, top) }}>
          <span>Daily budget, {usd(line)}</span>
        </div>
      )}
    </Frame>
  );
}

// Draws a sum that grows in steps. The points are in the order of time.
export function StepChart(props: { points: [time: number, sum: number][]; ticks: string[] }) {
  const [start] = props.points[0] ?? [0];
  const [end, total] = props.points.at(-1) ?? [0, 0];
  const top = roundUp(total);
  const steps = props.points.map(
    ([time, sum]) => `H${(100 * (time - start)) / (end - start || 1)}V${100 - (100 * sum) / top}`,
  );
  const line = `M0 100${steps.join("")}H100`;
  return (
    <Frame top={top} ticks={props.ticks}>
      <svg className="steps" viewBox="0 0 100 100" preserveAspectRatio="none" role="img">
        <title>{`The cost rose to ${usd(total)}.`}</title>
        <path className="area" d={`${line}V100Z`} />
        <path className="line" d={line} />
      </svg>
    </Frame>
  );
}
