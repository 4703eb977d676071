"""Fails an include that points against the layers, or that closes a cycle between subfolders.

It takes paths from the root of the clone, and finds only the cycles among the files that it gets.
"""

import graphlib
import itertools
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# A layer may include itself and the layers that it lists.
LAYERS: dict[str, list[str]] = {
    "tests": ["app", "actors", "helpers", "drivers", "config", "messages"],
    "app": ["actors", "drivers", "config", "messages"],
    "actors": ["drivers", "config", "messages"],
    "helpers": ["drivers", "config", "messages"],
    "drivers": ["config", "messages"],
    "config": ["messages"],
    "messages": [],
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


@dataclass(frozen=True)
class Include:
    file: Path
    line: int
    target: Path

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def includes_of(file: Path) -> Iterator[Include]:
    for number, line in enumerate(file.read_text(encoding="utf-8").split("\n"), start=1):
        if include := INCLUDE.match(line):
            yield Include(file, number, Path(include[1]))


def against_the_layers(includes: list[Include]) -> Iterator[str]:
    for include in includes:
        layer, target = include.file.parts[0], include.target
        if ".." in target.parts:
            yield f"{include}: write {target} from the root, so that its layer shows"
        elif target.parts[0] in LAYERS and target.parts[0] not in [layer, *LAYERS[layer]]:
            allowed = ", ".join([layer, *LAYERS[layer]])
            yield f"{include}: {layer} may not include {target}, but only files in {allowed}"


def siblings_of(include: Include) -> tuple[Path, Path]:
    """Returns the two entries of one folder that hold the including and the included file."""
    depth = len(os.path.commonprefix([include.file.parts[:-1], include.target.parts[:-1]])) + 1
    return Path(*include.file.parts[:depth]), Path(*include.target.parts[:depth])


def cycles(includes: list[Include]) -> Iterator[str]:
    uses: dict[Path, dict[Path, Include]] = defaultdict(dict)
    for include in includes:
        if include.target.parts[0] == include.file.parts[0]:
            user, used = siblings_of(include)
            uses[user].setdefault(used, include)
    while True:
        try:
            graphlib.TopologicalSorter(uses).prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            steps = [uses[user].pop(used) for user, used in itertools.pairwise(cycle)]
            lines = "".join(f"\n  {step}: includes {step.target}" for step in steps)
            yield f"these include each other: {' -> '.join(map(str, cycle))}{lines}"
        else:
            return


def main() -> int:
    files = [Path(name) for name in sys.argv[1:]]
    strays = [file for file in files if file.parts[0] not in LAYERS]
    includes = [include for file in files if file not in strays for include in includes_of(file)]
    found = [
        *(f"{file}: is in none of the layers {', '.join(LAYERS)}" for file in strays),
        *against_the_layers(includes),
        *cycles(includes),
    ]
    for finding in found:
        print(finding, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
