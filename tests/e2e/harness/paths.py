import os
from pathlib import Path

CLONE = Path(__file__).resolve().parents[3]
FIXTURES = CLONE / "tests/e2e/fixtures"
BUILD = Path(os.environ.get("TROUPE_TEST_BUILD", CLONE / "build")).resolve()
# This is the build of the last release, if there is one.
RELEASED = os.environ.get("TROUPE_TEST_RELEASED")
TROUPE = BUILD / "bin/troupe"
