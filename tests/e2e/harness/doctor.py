"""Makes rules for `troupe doctor` to check, and reads what it says of them."""


def rule(name, **run):
    return {"on": {"type": "cron", "id": name, "pattern": "@yearly"}, "run": {"folder": ".", **run}}


def findings(troupe, status):
    """Returns what doctor says, a line each: status, check, message and fix."""
    report = troupe.json("doctor", status=status)
    assert report["ok"] == (status == 0), report
    return "\n".join("{status} {check} {message} | {fix}".format(**c) for c in report["checks"])
