import { FileIcon } from "@radix-ui/react-icons";
import { SegmentedControl } from "@radix-ui/themes";
import { useMemo } from "react";
import type { RunDetails, Schema } from "../../api/client";
import { useChangedFiles, usePatches } from "../../api/queries";
import { useChoice, useParam } from "../../lib/address";
import { count, number } from "../../lib/format";
import { useToggles } from "../../lib/toggles";
import { Search } from "../../ui/Filters";
import { Empty, Loaded } from "../../ui/Page";
import { useVirtualList, VirtualList } from "../../ui/VirtualList";
import { FileDiff, FileStatus, type ListedFile, pageBehind, withPages } from "./FileDiff";

const layouts = { unified: "Unified", split: "Side by side" };
const keyOf = (file: ListedFile) => file.cursor;

// The last page of the diff tells of the commits that the job made on other branches.
function OtherCommits({ id, after }: { id: string; after: string }) {
  const text = usePatches(id, pageBehind(after)).data?.otherCommits;
  return text && <pre className="code">{text}</pre>;
}

function Files({ run, changed }: { run: RunDetails; changed: Schema<"ChangedFiles"> }) {
  const [layout, setLayout] = useChoice("layout", layouts, "unified");
  const [search, setSearch] = useParam("file");
  const folded = useToggles<string>();
  const files = useMemo(() => {
    const wanted = search.trim().toLowerCase();
    return withPages(changed.files).filter(({ path }) => path.toLowerCase().includes(wanted));
  }, [changed.files, search]);
  const names = useVirtualList(files, { height: 28, keyOf });
  const patches = useVirtualList(files, { height: 200, keyOf, overscan: 1 });
  const total = changed.files.length;
  const footer = run.changes.otherBranches.length > 0 && (
    <OtherCommits id={run.id} after={changed.files.at(-1)?.cursor ?? ""} />
  );
  return (
    <>
      <div className="toolbar">
        <Search label="Filter files" value={search} onChange={setSearch} />
        <span className="muted">
          {search && `${number(files.length)} of `}
          {count(total, "file")}
          {!changed.final && " so far"}
        </span>
        <SegmentedControl.Root
          size="1"
          className="wide-only"
          value={layout}
          onValueChange={setLayout}
          aria-label="Layout"
        >
          {Object.entries(layouts).map(([value, text]) => (
            <SegmentedControl.Item key={value} value={value}>
              {text}
            </SegmentedControl.Item>
          ))}
        </SegmentedControl.Root>
      </div>
      <div className="split">
        <VirtualList list={names} label="Files" className="file-names wide-only">
          {(file, index) => (
            <button
              type="button"
              title={file.path}
              aria-current={index === patches.virtualizer.range?.startIndex}
              onClick={() => patches.virtualizer.scrollToIndex(index, { align: "start" })}
            >
              <FileStatus file={file} />
              <span className="clip">
                {file.path.split("/").at(-1)}{" "}
                <small>{file.path.split("/").slice(0, -1).join("/")}</small>
              </span>
            </button>
          )}
        </VirtualList>
        <VirtualList list={patches} label="Patches" className="patches" footer={footer}>
          {(file) => (
            <FileDiff id={run.id} file={file} layout={layout} folded={folded(keyOf(file))} />
          )}
        </VirtualList>
      </div>
    </>
  );
}

// Asks for the files and their first patches at once, which would else wait for the run's record
// and for each other.
export function DiffHeadStart({ id }: { id: string }) {
  useChangedFiles(id);
  usePatches(id, pageBehind(""));
  return null;
}

export function Changes({ run }: { run: RunDetails }) {
  return (
    <Loaded query={useChangedFiles(run.id)}>
      {(changed) =>
        changed.files.length + run.changes.otherBranches.length > 0 ? (
          <Files run={run} changed={changed} />
        ) : (
          <Empty icon={<FileIcon />} title={changed.final ? "No files changed" : "No changes yet"}>
            {!changed.final && "Files will appear here as the agent changes them."}
          </Empty>
        )
      }
    </Loaded>
  );
}
