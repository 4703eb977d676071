"""Splits GitHub's API description into one small file for each call, so that a test loads few.

usage: split.py DESCRIPTION FOLDER

The schemas become plain JSON Schema in which an object has only the members that are described.
"""

import json
import sys
from pathlib import Path
from typing import Any

Part = dict[str, Any]

PROSE = {"description", "title", "example", "examples", "default", "format", "discriminator"}


class Description:
    def __init__(self, file: Path) -> None:
        self.whole = json.loads(file.read_text())

    def resolved(self, part: Part) -> Part:
        while "$ref" in part:
            _, components, kind, name = part["$ref"].split("/")
            part = self.whole[components][kind][name]
        return part

    def merged(self, schema: Part) -> Part:
        """Joins the parts of an `allOf`, since each alone would refuse the others' members."""
        schema = dict(self.resolved(schema))
        for part in map(self.merged, schema.pop("allOf", [])):
            members = schema.get("properties", {}) | part.get("properties", {})
            required = schema.get("required", []) + part.get("required", [])
            schema = part | schema | {"properties": members, "required": required}
        return schema

    def strict(self, schema: Part, is_reply: bool) -> Part:
        """A reply of the simulated GitHub may leave out members, and so fit several variants."""
        schema = self.merged(schema)
        plain = {key: value for key, value in schema.items() if key not in PROSE}
        if not plain.get("required") or is_reply:
            plain.pop("required", None)
        if variants := plain.pop("oneOf", None) or plain.get("anyOf"):
            plain["anyOf"] = [self.strict(it, is_reply) for it in variants]
        if "items" in plain:
            plain["items"] = self.strict(plain["items"], is_reply)
        if isinstance(plain.get("additionalProperties"), dict):
            plain["additionalProperties"] = self.strict(plain["additionalProperties"], is_reply)
        if members := plain.get("properties"):
            plain["properties"] = {name: self.strict(it, is_reply) for name, it in members.items()}
            plain.setdefault("additionalProperties", bool(variants))
        return {"anyOf": [{"type": "null"}, plain]} if plain.pop("nullable", False) else plain

    def body(self, part: Part, is_reply: bool) -> Part | None:
        schema = self.resolved(part).get("content", {}).get("application/json", {}).get("schema")
        return self.strict(schema, is_reply) if schema else None

    def call(self, operation: Part) -> Part:
        parameters = [self.resolved(it) for it in operation.get("parameters", [])]
        return {
            "query": {
                it["name"]: self.strict(it["schema"], False)
                for it in parameters
                if it["in"] == "query"
            },
            "request": self.body(operation.get("requestBody", {}), False),
            "replies": {code: self.body(it, True) for code, it in operation["responses"].items()},
        }


def split(description: Description, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    index: list[list[str]] = []
    for path, operations in description.whole["paths"].items():
        for method, operation in operations.items():
            (folder / f"{len(index)}.json").write_text(json.dumps(description.call(operation)))
            index.append([method.upper(), path])
    (folder / "index.json").write_text(json.dumps(index))


if __name__ == "__main__":
    split(Description(Path(sys.argv[1])), Path(sys.argv[2]))
