import time

# The timeout is reached only when something is wrong, so it can be generous to a busy machine.
TIMEOUT = 60


def until(condition, what):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + TIMEOUT
    pause = 0.01
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return value
