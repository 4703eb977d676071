"""Holds the node's answers against docs/openapi.yaml."""

import functools
import re

from harness.paths import CLONE

SCHEMAS = "#/components/schemas/"


@functools.cache
def description():
    import yaml  # It is slow to load, and not every test that imports this needs it.

    return yaml.load((CLONE / "docs/openapi.yaml").read_text(), yaml.CSafeLoader)


def operations():
    """Returns each operation by its method and path."""
    return {
        (method.upper(), path): operation
        for path, item in description()["paths"].items()
        for method, operation in item.items()
        if method != "parameters"
    }


def closed(schema):
    """Resolves references, and forbids any member that is not described."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return closed(description()["components"]["schemas"][schema["$ref"].removeprefix(SCHEMAS)])
    if "properties" not in schema:
        return {key: closed(value) for key, value in schema.items()}
    parts = [*closed(schema.get("allOf", [])), schema]
    return {
        "type": "object",
        "properties": {name: closed(it) for p in parts for name, it in p["properties"].items()},
        "required": [name for part in parts for name in part.get("required", [])],
        "additionalProperties": False,
    }


def operation_for(method, target):
    path = target.partition("?")[0]
    return next(
        (
            (verb, pattern)
            for verb, pattern in operations()
            if verb == method and re.fullmatch(re.sub(r"{\w+}", "[^/]+", pattern), path)
        ),
        None,
    )


def check(operation, status, value):
    import jsonschema

    if status < 400:
        (content,) = operations()[operation]["responses"][str(status)]["content"].values()
    else:
        content = {"schema": {"$ref": f"{SCHEMAS}Error"}}
    errors = jsonschema.Draft202012Validator(closed(content["schema"])).iter_errors(value)
    worst = jsonschema.exceptions.best_match(errors)
    assert worst is None, f"{operation} {status} at {list(worst.path)}: {worst.message}"
