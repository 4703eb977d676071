"""Reads the line of config in a piece of advice."""

import json
import re


def advised(key, text):
    """Returns the list in the line that sets this key. Only its bare words keep it from being
    JSON."""
    items = re.search(rf"{key}: (\[.*\])", text)[1]
    return json.loads(
        re.sub(r"(?<=[{\[ ])(host|private|path|writable|public)(?=[:,\]])", r'"\1"', items)
    )
