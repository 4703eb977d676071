import { ChevronRightIcon } from "@radix-ui/react-icons";
import { Badge, Button } from "@radix-ui/themes";
import { useMemo, useState } from "react";
import {
  Decoration,
  Diff,
  Hunk,
  type HunkData,
  markEdits,
  parseDiff,
  tokenize,
  type ViewType,
} from "react-diff-view";
import type { Schema } from "../../api/client";
import { usePatches } from "../../api/queries";
import { count } from "../../lib/format";
import type { Toggle } from "../../lib/toggles";
import { visible } from "../../lib/visible";

// Neighbours in the list share a page of patches, which starts behind the cursor `pageAfter`.
export type ListedFile = Schema<"ChangedFile"> & { pageAfter: string };

const filesPerPage = 20;
const linesAtFirst = 300;
// Marking the edits within lines takes time for each byte of the patch, and for each line of the
// file before the last hunk. So it is left out past this many of either.
const mostToMark = 20_000;

export const pageBehind = (after: string) => ({ after, limit: filesPerPage });

export const withPages = (files: Schema<"ChangedFile">[]): ListedFile[] =>
  files.map((file, index) => ({
    ...file,
    pageAfter: files[index - (index % filesPerPage) - 1]?.cursor ?? "",
  }));

const statuses = {
  added: { letter: "A", tone: "green", type: "add" },
  modified: { letter: "M", tone: "amber", type: "modify" },
  deleted: { letter: "D", tone: "red", type: "delete" },
} as const;

export function FileStatus({ file }: { file: ListedFile }) {
  const { letter, tone } = statuses[file.status];
  return (
    <abbr className="file-status mono" data-tone={tone} title={file.status}>
      {letter}
    </abbr>
  );
}

// Bytes that are not UTF-8 come as base64, and are shown with replacement characters.
function textOf({ patch, patchBase64 = "" }: Schema<"FilePatch">) {
  const bytes = () => Uint8Array.from(atob(patchBase64), (letter) => letter.charCodeAt(0));
  return patch ?? visible(new TextDecoder().decode(bytes()));
}

// The node's comments and these lines of git say what the hunks cannot show.
const notePattern = /^(# |\\ |Binary files |old mode |new mode |new file mode (?!100644))/;

// Splits a patch into its notes and its hunks. The parser gets a head of our own,
// since it trips over unusual names and the node's comments.
function parse(text: string, layout: ViewType) {
  const lines = text.split("\n");
  const start = lines.findIndex((line) => line.startsWith("@@ "));
  const notes = lines
    .filter((line) => notePattern.test(line))
    .map((line) => line.replace(/^[#\\] /, ""));
  const plainHead = "diff --git a/file b/file\nindex 1..2 100644\n--- a/file\n+++ b/file\n";
  const parts =
    start < 0
      ? []
      : parseDiff(
          plainHead + lines.slice(start).join("\n"),
          layout === "split" ? { nearbySequences: "zip" } : {},
        );
  return {
    notes: [...new Set(notes)].join("\n"),
    hunks: parts.flatMap((part) => part.hunks),
  };
}

function firstLines(hunks: HunkData[], limit: number) {
  let left = limit;
  return hunks.flatMap((hunk) => {
    const changes = hunk.changes.slice(0, left);
    left -= changes.length;
    return changes.length > 0 ? [{ ...hunk, changes }] : [];
  });
}

function Patch({ patch, layout }: { patch: Schema<"FilePatch">; layout: ViewType }) {
  const [limit, setLimit] = useState(linesAtFirst);
  const { notes, hunks } = useMemo(() => parse(textOf(patch), layout), [patch, layout]);
  const shown = useMemo(() => firstLines(hunks, limit), [hunks, limit]);
  const last = shown.at(-1);
  const work = Math.max(textOf(patch).length, last?.oldStart ?? 0, last?.newStart ?? 0);
  const marksEdits = patch.status === "modified" && work < mostToMark;
  const tokens = useMemo(
    () => (marksEdits ? tokenize(shown, { enhancers: [markEdits(shown)] }) : null),
    [shown, marksEdits],
  );
  const hidden = hunks.reduce((lines, hunk) => lines + hunk.changes.length, 0) - limit;
  return (
    <>
      {(notes || hunks.length === 0) && (
        <p className="file-note text">{notes || "No lines changed."}</p>
      )}
      <Diff viewType={layout} diffType={statuses[patch.status].type} hunks={shown} tokens={tokens}>
        {(all) =>
          all.flatMap((hunk) => [
            <Decoration key={`head ${hunk.content}`}>{hunk.content}</Decoration>,
            <Hunk key={`lines ${hunk.content}`} hunk={hunk} />,
          ])
        }
      </Diff>
      {hidden > 0 && (
        <p className="file-note">
          <Button size="1" variant="soft" color="gray" onClick={() => setLimit(4 * limit)}>
            Show more
          </Button>{" "}
          {count(hidden, "more line")}
        </p>
      )}
    </>
  );
}

interface Props {
  id: string;
  file: ListedFile;
  layout: ViewType;
}

// Large patches, or files that are newer than the list, can push the file to a later page.
function LazyPatch({ after, ...props }: Props & { after: string }) {
  const { id, file, layout } = props;
  const { data, error, isPlaceholderData } = usePatches(id, pageBehind(after));
  const patch = data?.files.find(({ cursor }) => cursor === file.cursor);
  if (patch) return <Patch patch={patch} layout={layout} />;
  if (data?.next && data.next < file.cursor && (isPlaceholderData || data.next > after)) {
    return <LazyPatch {...props} after={data.next} />;
  }
  return <p className="file-note file-pending">{error?.message ?? "Loading…"}</p>;
}

export function FileDiff({ folded, ...props }: Props & { folded: Toggle }) {
  const { file } = props;
  return (
    <article className="file">
      <button type="button" aria-expanded={!folded.isOn} onClick={folded.flip} data-row>
        <ChevronRightIcon className="chevron" data-open={!folded.isOn} />
        <FileStatus file={file} />
        <span className="mono text">
          {file.movedFrom && <span className="muted">{file.movedFrom} → </span>}
          {file.path}
        </span>
        {file.withheld && <Badge color="amber">Withheld</Badge>}
      </button>
      {!folded.isOn && <LazyPatch {...props} after={file.pageAfter} />}
    </article>
  );
}
