import { Badge } from "@radix-ui/themes";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Schema } from "../api/client";
import { runPath, shortId } from "../lib/runs";

// An address that is not http or https could run a script, so it is not made a link.
export function ExternalLink({ url, children }: { url: string | null; children: ReactNode }) {
  if (!url || !/^https?:\/\//i.test(url)) return children;
  return (
    <a className="link raised" href={url} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

export function RunLink({ id }: { id: string }) {
  return (
    <Link className="link mono raised" href={runPath(id)}>
      {shortId(id)}
    </Link>
  );
}

const fateTones = { open: "green", merged: "purple", closed: "red", draft: "gray" } as const;

export function PullRequest({ changes, long }: { changes: Schema<"Changes">; long?: boolean }) {
  if (!changes.pullRequest) return null;
  const isOpen = changes.fate !== "merged" && changes.fate !== "closed";
  const fate = isOpen && changes.draft ? "draft" : changes.fate;
  const number = changes.pullRequest.match(/\d+$/)?.[0];
  return (
    <ExternalLink url={changes.pullRequest}>
      <Badge color={fateTones[fate ?? "open"]} size={long ? "2" : "1"} title="Pull request">
        <svg viewBox="0 0 16 16" className="line-icon" aria-hidden="true">
          <circle cx="4" cy="3.5" r="1.75" />
          <circle cx="4" cy="12.5" r="1.75" />
          <circle cx="12" cy="12.5" r="1.75" />
          <path d="M4 5.3v5.4M12 10.7V6a2.5 2.5 0 0 0-2.5-2.5h-1" />
        </svg>
        {long && "Pull request "}
        {number && `#${number}`}
        {fate && (long || fate !== "open") && ` ${fate}`}
      </Badge>
    </ExternalLink>
  );
}
