"""Sets up and inspects a user's folder."""

import subprocess


def git(folder, *args):
    identity = ["-c", "user.name=A User", "-c", "user.email=user@example.org"]
    options = {"env": {"PATH": "/usr/bin:/bin"}, "encoding": "utf-8"}
    return subprocess.check_output(["git", "-C", folder, *identity, *args], **options).rstrip("\n")


def commit_everything(folder):
    git(folder, "init", "--quiet", "--initial-branch", "main")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "Begin")


def contents(folder):
    """Returns every file's bytes and mode, by its path from the folder."""
    files = (file for file in folder.rglob("*") if file.is_file())
    return {str(f.relative_to(folder)): (f.read_bytes(), f.stat().st_mode) for f in files}
