import type { ReactNode } from "react";
import type { Look, Shape } from "../lib/runs";

const disc = (mark: string) => (
  <>
    <circle cx="8" cy="8" r="7" fill="currentColor" stroke="none" />
    <path d={mark} className="status-mark" />
  </>
);

const shapes: Record<Shape, ReactNode> = {
  ring: <circle cx="8" cy="8" r="6.25" strokeDasharray="1.4 3.5" />,
  spin: (
    <>
      <circle cx="8" cy="8" r="6.25" opacity="0.25" />
      <path d="M8 1.75A6.25 6.25 0 0 1 14.25 8" />
    </>
  ),
  pause: disc("M6.5 5.5v5M9.5 5.5v5"),
  check: disc("m5.2 8.2 1.9 1.9 3.7-4"),
  cross: disc("m5.8 5.8 4.4 4.4m0-4.4-4.4 4.4"),
  dash: disc("M5.3 8h5.4"),
  alert: disc("M8 4.7v3.8M8 11.2v.1"),
  question: disc("M6.2 6.4a1.8 1.8 0 1 1 2.6 1.6c-.5.3-.8.6-.8 1.1M8 11.4v.1"),
};

// Each state has a shape of its own, so colour is never the only sign.
export function StatusIcon({ label, tone, shape }: Look) {
  return (
    <svg viewBox="0 0 16 16" className={`status ${shape}`} data-tone={tone} role="img">
      <title>{label}</title>
      {shapes[shape]}
    </svg>
  );
}
