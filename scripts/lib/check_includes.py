"""Fails an include that points against the layers. Takes paths from the root of the clone."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each may include itself and those after it.
LAYERS = ["tests", "app", "actors", "drivers", "config", "messages"]
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def findings(file: Path) -> Iterator[str]:
    layer = file.parts[0]
    if layer not in LAYERS:
        yield f"{file}: is in none of the layers {', '.join(LAYERS)}"
        return
    above = LAYERS[: LAYERS.index(layer)]
    for number, line in enumerate(file.read_text(encoding="utf-8").split("\n"), start=1):
        if not (include := INCLUDE.match(line)):
            continue
        target = Path(include[1])
        if ".." in target.parts:
            yield f"{file}:{number}: write {target} from the root, so that its layer shows"
        elif target.parts[0] in above:
            yield f"{file}:{number}: {layer} may not include {target} ({' -> '.join(LAYERS)})"


def main() -> int:
    found = [finding for name in sys.argv[1:] for finding in findings(Path(name))]
    for finding in found:
        print(finding, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
