"""Makes a test that runs as root, and all that it starts, an ordinary user."""

# Codecs and the parser of times load on first use, when Python's files may be out of reach.
import _strptime  # noqa: F401
import encodings.idna
import encodings.utf_16_le  # noqa: F401
import os
import pwd
from contextlib import contextmanager


def become_ordinary(folder):
    """Hands the folder over. Root stays the saved user, which no started program inherits."""
    user = pwd.getpwnam("nobody")
    os.chown(folder, user.pw_uid, user.pw_gid)
    os.setgroups([])
    os.setresgid(user.pw_gid, user.pw_gid, user.pw_gid)
    os.setresuid(user.pw_uid, user.pw_uid, 0)


@contextmanager
def original_rights():
    _, effective, saved = os.getresuid()
    os.seteuid(saved)
    try:
        yield
    finally:
        os.seteuid(effective)
