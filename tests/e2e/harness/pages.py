"""Parses the project's Markdown pages as a reader's browser would."""

import re
import textwrap
from dataclasses import dataclass

from harness.paths import CLONE

FENCED = re.compile(r"^ *(`{3,}|~{3,})(\w*).*\n((?s:.*?))^ *\1 *$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str


class Page:
    def __init__(self, file):
        self.file, self.name = file, str(file.relative_to(CLONE))
        self.text = file.read_text()
        self.prose = FENCED.sub("", self.text)

    def blocks(self):
        for found in FENCED.finditer(self.text):
            line = self.text.count("\n", 0, found.start()) + 1
            yield Block(f"{self.name}:{line}", found[2], textwrap.dedent(found[3]))

    def links(self):
        """Yields each link within the project, as a file and an anchor, which may be empty."""
        for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", self.prose)):
            if not re.match(r"\w+:", target):
                path, _, anchor = target.partition("#")
                yield (self.file.parent / path).resolve() if path else self.file, anchor

    def anchors(self):
        headings = re.findall(r"^#+ (.*)", self.prose, re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def pages():
    files = [*CLONE.glob("*.md"), *CLONE.glob("docs/**/*.md"), CLONE / "examples/README.md"]
    return [Page(file) for file in sorted(files)]
