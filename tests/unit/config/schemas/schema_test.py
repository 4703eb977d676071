"""usage: schema_test.py TROUPE [unittest's options]

Keeps config/schemas in step with the loader. Given nonsense, the loader says what it would take
there. So each place of the samples gets some, and the answers must add up to the schema.
"""

import copy
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

import yaml
from jsonschema import Draft7Validator

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[3]
NONSENSE = "?" * 20  # This is so far from every name that the loader lists them all.


class Yaml12(yaml.SafeLoader):
    """As in editors, `on` and `no` are text."""

    def construct_bool(self, node):
        return {"true": True, "false": False}.get(node.value.lower(), node.value)


Yaml12.add_constructor("tag:yaml.org,2002:bool", Yaml12.construct_bool)


def load(file):
    """The value goes through JSON, so that an alias becomes a copy."""
    return json.loads(json.dumps(yaml.load(file.read_text(encoding="utf-8"), Yaml12)))


def with_nonsense(document, path):
    """A mapping at the path gets it as a key, and anything else is replaced by it."""
    value = changed = copy.deepcopy(document)
    for step in path:
        parent, value = value, value[step]
    if isinstance(value, dict):
        value[NONSENSE] = NONSENSE
    else:
        parent[path[-1]] = NONSENSE
    return changed


def taken_by_loader(problems, is_mapping):
    """Returns the keys of a mapping, or the values of a scalar, that these problems offer."""
    if is_mapping:
        if secret := re.search(r"where the secret is: (.*)", problems):
            return set(re.findall(r"\{(\w+): ", secret[1]))
        offer = re.search(r"is an unknown key; use (.*)", problems)
    elif number := re.search(r"a whole number (from \d+ to \d+)", problems):
        return {number[1]}
    else:
        offer = (
            re.search(rf'"{re.escape(NONSENSE)}"(?: is unknown)?; use (?!a name)(.*)', problems)
            or re.search(r"must be (true or false)", problems)
            or re.search(r"must be (.*) or a list of", problems)
        )
    return set(re.split(", | or ", offer[1])) if offer else set()


def taken_by_schema(part):
    """Returns the keys or values that one part of a schema allows."""
    if part.get("additionalProperties") is False:
        return set(part["properties"])
    if part.get("type") == "integer":
        return {f"from {part['minimum']} to {part['maximum']}"}
    if part.get("type") == "boolean":
        return {"true", "false"}
    return set(part.get("enum", part.get("examples", [])))


class Schema:
    """Its parts are named by their JSON pointers."""

    def __init__(self, name):
        self.file = ROOT / "config/schemas" / name
        self.parts = dict(self.walk("#", json.loads(self.file.read_text(encoding="utf-8"))))
        Draft7Validator.check_schema(self.parts["#"])
        self.validator = Draft7Validator(self.parts["#"])

    def walk(self, pointer, value):
        if isinstance(value, dict):
            yield pointer, value
        if isinstance(value, dict | list):
            for key, child in value.items() if isinstance(value, dict) else enumerate(value):
                yield from self.walk(f"{pointer}/{key}", child)

    def fits(self, pointer, value):
        return self.validator.evolve(schema=self.parts[pointer]).is_valid(value)

    def applying(self, pointer, value):
        """Returns the part, if there is one, and those that it brings in for this value."""
        if (part := self.parts.get(pointer)) is None:
            return []
        more = [f"{pointer}/allOf/{n}" for n in range(len(part.get("allOf", [])))]
        choices = [f"{pointer}/anyOf/{n}" for n in range(len(part.get("anyOf", [])))]
        more += [choice for choice in choices if self.fits(choice, value)]
        if "if" in part and self.fits(f"{pointer}/if", value):
            more.append(f"{pointer}/then")
        more.append(part.get("$ref"))
        return [pointer, *(each for other in more for each in self.applying(other, value))]

    def places(self, value, pointers=("#",), path=()):
        """Yields the path, the value and the parts that apply, for each place of a document."""
        parts = [each for pointer in pointers for each in self.applying(pointer, value)]
        yield path, value, parts
        if isinstance(value, dict):
            for key, child in value.items():
                steps = (f"properties/{key}", "additionalProperties")
                below = [f"{part}/{step}" for part in parts for step in steps]
                yield from self.places(child, below, (*path, key))
        elif isinstance(value, list):
            for index, child in enumerate(value):
                yield from self.places(child, [f"{part}/items" for part in parts], (*path, index))


class InStep:
    maxDiff = None

    def setUp(self):
        self.schema = Schema(self.schema_name)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(HERE, self.folder, dirs_exist_ok=True)
        self.documents = [load(HERE / name) for name in self.samples]

    def troupe(self, *arguments):
        env = {"HOME": str(self.folder), "PATH": str(self.folder)}
        return subprocess.run(
            [TROUPE, *arguments], cwd=self.folder, env=env, capture_output=True, text=True
        )

    def problems(self, document):
        (self.folder / "tried.json").write_text(json.dumps(document))
        result = self.troupe(*self.command, "tried.json")
        return result.stdout + result.stderr if result.returncode else ""

    def assert_valid(self, document):
        errors = self.schema.validator.iter_errors(document)
        self.assertEqual([f"{list(error.path)}: {error.message}" for error in errors], [])

    def test_the_loader_and_the_schema_take_the_same_keys_and_values(self):
        listed = {name: taken_by_schema(part) for name, part in self.schema.parts.items()}
        offered = defaultdict(set)
        for document in self.documents:
            self.assertEqual(self.problems(document), "")
            for path, value, parts in self.schema.places(document):
                if not isinstance(value, list):
                    problems = self.problems(with_nonsense(document, path))
                    part = next((part for part in parts if listed[part]), str(path))
                    offered[part] |= taken_by_loader(problems, isinstance(value, dict))
        differences = []
        for part in sorted(listed.keys() | offered.keys()):
            schema, loader = listed.get(part, set()), offered[part]
            differences += [f"{part}: only the loader takes {each}" for each in loader - schema]
            differences += [f"{part}: only the schema takes {each}" for each in schema - loader]
        self.assertEqual(differences, [])

    def test_the_samples_use_every_key(self):
        """The values of a key that no sample uses would go untried."""
        unused = {
            (name, key)
            for name, part in self.schema.parts.items()
            if part.get("additionalProperties") is False
            for key in part["properties"]
        }
        for document in self.documents:
            self.assert_valid(document)
            for _, value, parts in self.schema.places(document):
                if isinstance(value, dict):
                    unused -= {(part, key) for part in parts for key in value}
        self.assertEqual(unused, set())

    def test_the_projects_own_files_are_valid(self):
        for pattern in self.own_files:
            files = sorted(ROOT.glob(pattern))
            self.assertTrue(files, pattern)
            for file in files:
                with self.subTest(file):
                    self.assert_valid(load(file))


class Config(InStep, unittest.TestCase):
    schema_name = "troupe.schema.json"
    command = ("validate", "--config")
    samples = ("every-key.yaml", "other-forms.yaml")
    own_files = (
        "examples/*/*.yaml",
        "examples/*/triggers.json",
        "packaging/troupe.yaml",
        "tests/e2e/fixtures/every-rule.yaml",
    )

    def test_what_init_writes_is_valid(self):
        result = self.troupe("init")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assert_valid(load(self.folder / "troupe.yaml"))


class Manifest(InStep, unittest.TestCase):
    schema_name = "manifest.schema.json"
    command = ("runtime-driver", "validate", "--driver")
    samples = ("every-key-manifest.yaml",)
    own_files = (
        "config/builtin/*.yaml",
        "examples/*/drivers/*.yaml",
        "tests/e2e/fixtures/full-manifest.yaml",
    )


if __name__ == "__main__":
    TROUPE = Path(sys.argv.pop(1)).resolve()
    unittest.main()
