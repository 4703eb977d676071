"""Measures how soon each web page is usable at size, and what open event streams cost a node.

TROUPE_TEST_BUILD   the folder that holds bin/ and libexec/ (default: build/)
"""

import argparse
import json
import selectors
import socket
import sqlite3
import statistics
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from scale import copy_run
from sides.common import SLOTS, scratch_folder
from sides.troupe import NO_OP, Troupe

from harness import namespaces
from harness.browser import Browser
from harness.waiting import until
from harness.web import create_token

RULES = [f"rule-{number}" for number in range(10)]
DAY = 86_400_000

# This runs in the page before the page's own script. It notes the time from the start of the
# navigation to the first frame in which the element has the text.
STOPWATCH = """
new MutationObserver((_, observer) => {
  const [selector, text] = %s;
  if (![...document.querySelectorAll(selector)].some((it) => it.textContent.includes(text))) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => { window.usableAt = performance.now(); }));
}).observe(document, {childList: true, subtree: true, characterData: true});
"""


def start_node(scratch, **config):
    """Returns a side that serves the page, and has some rules."""
    side = Troupe(scratch)
    side.url = f"http://127.0.0.1:{side.port}"
    run = NO_OP | {"folder": ".", "flow": "tidy"}
    side.project.add_flow("tidy", "Tidy up.")
    rules = [{"on": {"type": "cron", "id": n, "pattern": "0 0 1 1 *"}, "run": run} for n in RULES]
    side.project.stop_node()
    side.project.settings = {}
    side.project.start_node(concurrency=SLOTS, web={"url": side.url}, triggers=rules, **config)
    return side


def agent_log(steps):
    """Yields what pi prints for this many steps, of which three in four are tool calls."""
    for number in range(steps):
        if number % 4 == 0:
            content = [{"type": "text", "text": f"Step {number}. " + "I read the tests next. " * 6}]
            yield {"type": "message_end", "message": {"role": "assistant", "content": content}}
            continue
        call = {"toolCallId": f"call-{number}", "toolName": "bash"}
        output = [{"type": "text", "text": "src/cart.ts:12: const key = session.id;\n" * 12}]
        yield {"type": "tool_execution_start", **call, "args": {"command": f"grep {number} src"}}
        yield {"type": "tool_execution_end", **call, "result": {"content": output}}


def make_large_run(project, steps, files):
    """Returns a run that has printed so many steps, and changed so many files."""
    for number in range(files):
        lines = (f"export const value{line} = {number * line};\n" for line in range(30))
        project.write(f"large/part{number // 50}/file{number}.ts", "".join(lines))
    project.write("large/log", "".join(f"{json.dumps(it)}\n" for it in agent_log(steps)))
    script = "cat log; find . -name '*.ts' | xargs sed -i 's/const value15/let value15/'"
    keys = {"executable": "/bin/sh", "task": script, "folder": str(project.root / "large")}
    return project.await_completion(project.submit(NO_OP | keys))["id"]


def fill_store(project, count):
    """Stores that many runs, of which one in 50 has failed, each with a cost and a delivery."""
    ended = project.run(NO_OP)["id"]
    failed = project.run(NO_OP | {"executable": "/bin/false", "attempts": 1})["id"]
    project.stop_node()
    began = int(time.time() * 1000) - 29 * DAY - DAY // 24
    with closing(sqlite3.connect(project.state / "troupe.db")) as database, database:
        copy_run(database, failed, count // 50)
        copy_run(database, ended, count - count // 50)
        database.executescript(f"""
            UPDATE runs SET trigger_id = 'rule-' || (seq % {len(RULES)}), title = 'Task ' || seq;
            CREATE TEMP VIEW made AS
              SELECT seq, id, trigger_id, {began} + seq * {29 * DAY // count} AS at FROM runs;
            INSERT INTO spending (at, run_id, trigger_id, model, folder, turns, input_tokens,
                output_tokens, cache_read_tokens, cache_write_tokens, cost_usd, estimated)
              SELECT at, id, trigger_id, 'local/m' || (seq % 3), '/src/' || (seq % 20), 9, 9000,
                900, 0, 0, 0.05, 0 FROM made;
            INSERT INTO deliveries (id, node, forge, event, received_at, due_at, decision, subject,
                trigger_id, run_id)
              SELECT id, 'node', 'github', 'issues.labeled', at, at, 'fired', 'acme/api#' || seq,
                trigger_id, id FROM made;
        """)
    project.start_node()


def views(run, steps):
    """Maps each view to its path, and to the element and text that make it usable."""
    return {
        "Inbox": ("/inbox", ".inbox-row", ""),
        "Runs": ("/runs", ".run-row", ""),
        "Runs of one rule and state": ("/runs?rule=rule-3&state=failed", ".run-row", ""),
        "A search that finds nothing": ("/runs?search=zebra", ".empty", "No runs match"),
        "A run's result": (f"/runs/{run}", ".result", ""),
        "Its transcript": (f"/runs/{run}?tab=transcript", ".call", ""),
        "Its transcript, to the last step": (
            f"/runs/{run}?tab=transcript",
            ".toolbar",
            f"{steps:,} steps",
        ),
        "Its diff": (f"/runs/{run}?tab=diff", ".diff-code-insert", ""),
        "Rules": ("/rules", ".rules", " in all"),
        "Costs": ("/costs", ".padded:has(.bars) .card:last-child .ranking", "/src/"),
        "Deliveries": ("/deliveries", ".delivery-row", ""),
        "Actors": ("/actors", ".actor-name", ""),
    }


def seconds_until_usable(browser, url, *sign):
    browser.open("about:blank")
    source = STOPWATCH % json.dumps(sign)
    stopwatch = browser.devtools("Page.addScriptToEvaluateOnNewDocument", source=source)
    browser.open(url)
    milliseconds = until(lambda: browser.run("return window.usableAt"), f"{sign} at {url}")
    browser.devtools("Page.removeScriptToEvaluateOnNewDocument", **stopwatch)
    return milliseconds / 1000


def measure_pages(scratch, options):
    side = start_node(scratch)
    run = make_large_run(side.project, options.steps, options.files)
    fill_store(side.project, options.runs)
    print(f"{options.runs:,} runs, {options.steps:,} steps and {options.files:,} files:")
    with closing(Browser(scratch / "browser")) as browser:
        browser.open(side.project.call("web").stdout.strip())
        browser.see("Inbox", within="h1")
        for name, (path, *sign) in views(run, options.steps).items():
            times = [
                seconds_until_usable(browser, side.url + path, *sign) for _ in range(options.rounds)
            ]
            middle, worst = statistics.median(times), max(times)
            print(f"  {name:33} {middle:.2f} s at the median, {worst:.2f} s at most", flush=True)


@contextmanager
def open_streams(side, token, count):
    """Keeps that many event streams open, and checks at the end that each has had news."""
    request = f"GET /v1/events HTTP/1.1\r\nHost: 127.0.0.1:{side.port}\r\n"
    request += f"Authorization: Bearer {token}\r\n\r\n"
    selector, done, events = selectors.DefaultSelector(), threading.Event(), {}
    for _ in range(count):
        stream = socket.create_connection(("127.0.0.1", side.port))
        stream.sendall(request.encode())
        selector.register(stream, selectors.EVENT_READ)
        events[stream] = 0

    def read():
        while not done.is_set():
            for key, _ in selector.select(0.1):
                data = key.fileobj.recv(1 << 16)
                assert data, "the node has ended a stream"
                events[key.fileobj] += data.count(b"data:")

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    until(lambda: all(events.values()), "each stream's first event")
    yield
    until(lambda: all(seen > 1 for seen in events.values()), "news on each stream")
    assert reader.is_alive()
    done.set()
    reader.join()
    for stream in [*events, selector]:
        stream.close()


def jobs_a_second(streams, jobs):
    with scratch_folder() as scratch:
        side = start_node(scratch, sandbox="none")
        with open_streams(side, create_token(side.project, "viewer"), streams):
            return side.jobs_a_second(jobs)


def measure_streams(options):
    pairs = []
    for number in range(options.rounds):
        order = (0, options.streams) if number % 2 else (options.streams, 0)
        rates = {streams: jobs_a_second(streams, options.jobs) for streams in order}
        pairs.append((rates[0], rates[options.streams]))
    without, with_them = map(statistics.median, zip(*pairs, strict=True))
    ratios = [second / first for first, second in pairs]
    print(f"Jobs a second: {without:.0f} with no stream, {with_them:.0f} with {options.streams}")
    print(f"  Ratio {statistics.median(ratios):.2f}, rounds {min(ratios):.2f} to {max(ratios):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    sizes = {"runs": 100_000, "steps": 10_000, "files": 5000, "streams": 50, "jobs": 2000}
    for name, default in (sizes | {"rounds": 5}).items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default: {default}")
    parser.add_argument("--only", choices=["pages", "streams"])
    options = parser.parse_args()
    namespaces.keep_only_loopback()
    if options.only != "streams":
        with scratch_folder() as scratch:
            measure_pages(scratch, options)
    if options.only != "pages":
        measure_streams(options)


if __name__ == "__main__":
    main()
