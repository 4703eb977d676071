"""Runs a command with a private PostgreSQL, whose URL is in TROUPE_TEST_DATABASE."""

import os
import subprocess
import sys
from contextlib import closing

from harness.postgres import Postgres

if __name__ == "__main__":
    with closing(Postgres()) as postgres:
        environment = os.environ | {"TROUPE_TEST_DATABASE": postgres.url()}
        sys.exit(subprocess.run(sys.argv[1:], env=environment, check=False).returncode)
