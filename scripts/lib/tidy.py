"""Runs clang-tidy from the root of the clone, but not on what has already passed unchanged."""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path.cwd()
BUILD = ROOT / "build-lint"
DATABASE = BUILD / "compile_commands.json"
TIDY = ["clang-tidy-19", "--quiet", "-p", str(BUILD)]


@dataclass(frozen=True)
class Unit:
    source: Path
    command: str
    # These are the source and all it includes, or nothing if an include is not found.
    inputs: frozenset[Path]


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


@functools.cache
def real_path(name: str) -> Path:
    return Path(name).resolve()


@functools.cache
def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


@functools.cache
def tool_version() -> str:
    # The other lines describe the machine.
    return "".join(re.findall(r".*version.*", output_of(TIDY[0], "--version")))


def read_units() -> list[Unit]:
    rules = output_of("clang-scan-deps-19", f"-compilation-database={DATABASE}")
    inputs = {}
    for rule in rules.replace("\\\n", " ").splitlines():
        _object, source, *headers = map(real_path, shlex.split(rule))
        inputs[source] = frozenset([source, *headers])
    commands = {real_path(e["file"]): e["command"] for e in json.loads(DATABASE.read_bytes())}
    return [Unit(file, line, inputs.get(file, frozenset())) for file, line in commands.items()]


def covering(files: list[Path], units: list[Unit]) -> tuple[list[Unit], list[Path]]:
    """Returns units that between them read all the files, and the files that no unit reads."""
    chosen = [unit for unit in units if unit.source in files]
    unread = []
    for file in files:
        if any(file == unit.source or file in unit.inputs for unit in chosen):
            continue
        if readers := [unit for unit in units if file in unit.inputs]:
            chosen.append(min(readers, key=lambda unit: len(unit.inputs)))
        else:
            unread.append(file)
    return chosen, unread


def fingerprint(unit: Unit) -> str:
    """Covers all that decides the result, and is the same wherever the clone lies."""
    configs = [folder / ".clang-tidy" for folder in unit.source.parents]
    files = [*unit.inputs, *(c for c in configs if c.is_relative_to(ROOT) and c.exists())]
    command = " ".join([*TIDY, *shlex.split(unit.command)])  # A path may or may not need quotes.
    facts = [tool_version(), command, *(f"{file} {digest(file)}" for file in files)]
    portable = sorted(fact.replace(str(ROOT), ".") for fact in facts)
    return hashlib.sha256("\n".join(portable).encode()).hexdigest()


def passes(unit: Unit, receipt: Path) -> bool:
    result = subprocess.run([*TIDY, unit.source], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
    elif unit.inputs:
        receipt.touch()
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="where passes are remembered")
    parser.add_argument("files", type=real_path, nargs="+")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)

    units, unread = covering(options.files, read_units())
    for file in unread:
        print(f"{file}: the build does not use it, so it cannot be checked")

    # The largest go first, so that no core idles at the end.
    units.sort(key=lambda unit: len(unit.inputs), reverse=True)
    receipts = {unit: options.cache / fingerprint(unit) for unit in units}
    due = {unit: receipt for unit, receipt in receipts.items() if not receipt.exists()}
    print(f"{len(due)} to check, {len(units) - len(due)} unchanged since they passed", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, due.keys(), due.values()))
    return 0 if all(results) and not unread else 1


if __name__ == "__main__":
    sys.exit(main())
