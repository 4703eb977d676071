import os
from pathlib import Path

CLONE = Path(__file__).resolve().parents[3]
FIXTURES = CLONE / "tests/e2e/fixtures"
BUILD = Path(os.environ.get("TROUPE_TEST_BUILD", CLONE / "build")).resolve()
RELEASED = os.environ.get("TROUPE_TEST_RELEASED")  # The build of the last release, if there is one.
TROUPE = BUILD / "bin/troupe"
