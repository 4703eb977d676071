"""Provides a user who reaches the node from elsewhere, with TROUPE_URL and TROUPE_TOKEN."""

import tempfile
from pathlib import Path

from harness.listener import LISTEN
from harness.project import Project
from harness.web import URL, create_token

WEB = {"listen": LISTEN, "web": {"url": URL}}


def remote_user(node, role):
    """The user stands in a project of their own, which no command may touch."""
    scratch = Path(tempfile.mkdtemp(dir=node.home.parent))
    user = Project(scratch, node.program.parents[1])
    user.env |= {"TROUPE_URL": URL, "TROUPE_TOKEN": create_token(node, role)}
    return user
