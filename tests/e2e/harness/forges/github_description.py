"""Compares calls and their replies with GitHub's published API description."""

import functools
import json
import os
import re
from pathlib import Path

FOLDER = os.environ.get("TROUPE_TEST_GITHUB_API")
# GitHub's guides allow these for any call, though the description lists them only for some.
COMMON_STATUSES = {301, 307, 401, 403, 404, 410, 422}


@functools.cache
def all_calls():
    listed = json.loads(Path(FOLDER, "index.json").read_text())
    return [(method, path.split("/"), number) for number, (method, path) in enumerate(listed)]


@functools.cache
def read_call(number):
    return json.loads(Path(FOLDER, f"{number}.json").read_text())


@functools.cache
def find_call(method, path):
    """A fixed word wins over a parameter. A redirect names a repository by its id."""
    words = re.sub(r"^/repositories/\d+", "/repos/owner/name", path).split("/")
    fitting = [
        ([part.startswith("{") for part in parts], number)
        for described, parts, number in all_calls()
        if described == method and len(parts) == len(words)
        if all(
            part == word or part.startswith("{") for part, word in zip(parts, words, strict=True)
        )
    ]
    return read_call(min(fitting)[1]) if fitting else None


def faults_in(value, schema, what):
    import jsonschema  # It is slow to load, and not every test that imports this needs it.

    errors = jsonschema.Draft4Validator(schema).iter_errors(value)
    worst = jsonschema.exceptions.best_match(errors)
    return [f"{what}, at {worst.json_path}: {worst.message[-300:]}"] if worst else []


def request_faults(call, request):
    faults = []
    for name, text in request.query.items():
        schema = call["query"].get(name)
        if schema is None:
            faults.append(f"the parameter {name} is not described")
        else:
            value = int(text) if schema.get("type") == "integer" else text
            faults += faults_in(value, schema, f"the parameter {name}")
    if call["request"]:
        return faults + faults_in(request.json(), call["request"], "the request")
    return faults + (["the call takes no body"] if request.body else [])


@functools.lru_cache(maxsize=1000)
def reply_faults(method, path, status, text):
    replies = find_call(method, path)["replies"]
    if str(status) not in replies and status not in COMMON_STATUSES:
        return [f"the status {status} is not described"]
    schema = replies.get(str(status))
    return faults_in(json.loads(text), schema, "the reply") if schema and text else []


def mismatches(path, request, response):
    """Returns a sentence for each. `path` starts at the API's root."""
    if not FOLDER:
        assert not os.environ.get("CI"), "GitHub's API description is not installed"
        return []
    if not (call := find_call(request.method, path)):
        return [f"{request.method} {path} is not described"]
    text = "" if isinstance(response.body, bytes) else json.dumps(response.body)
    faults = request_faults(call, request)
    faults += reply_faults(request.method, path, response.status, text)
    return [f"{request.method} {path}: {fault}" for fault in faults]
