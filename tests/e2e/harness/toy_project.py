"""A project in shell with one fault, and what a job can do to it."""

FILES = {
    "double": "echo 4\n",
    "tests/two": 'test "$(sh double 2)" = 4\n',
    "run-tests": 'for t in tests/*; do sh "$t" 2>/dev/null || { echo "$t fails"; exit 1; }; done\n',
}
CHECK = "note check; sh run-tests"
FIX = "echo 'echo $(($1 * 2))' >double"
BREAK = "echo 'echo 5' >double"
NEW_TEST = """echo 'test "$(sh double 3)" = 6' >tests/three"""
VAIN_TEST = "echo true >tests/vain"


def results(base, tests_only, result):
    return {"base": base, "testsOnly": tests_only, "result": result}
