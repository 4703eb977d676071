"""Makes time zones that put midnight where a test needs it."""

import math
import struct
import time

DAY = 24 * 60 * 60


def write_zone(file, seconds_to_midnight):
    """Writes a TZif file with one fixed offset. Returns the time of its next midnight."""
    midnight = math.ceil(time.time()) + seconds_to_midnight
    offset = (DAY // 2 - midnight) % DAY - DAY // 2
    counts = struct.pack(">6l", 0, 0, 0, 0, 1, 4)  # One kind of local time, and its name's length.
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(b"TZif" + bytes(16) + counts + struct.pack(">lBB", offset, 0, 0) + b"TST\0")
    return midnight
