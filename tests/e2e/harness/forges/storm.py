"""The lag and the passing refusals of a real forge, at random."""

import os
import random
import threading
from collections import Counter

MAX_IN_A_ROW = 2  # Each refusal costs a wait that doubles.


class Storm:
    def __init__(self, seed=None):
        self.seed = int(os.environ.get("TROUPE_TEST_SEED", seed or 1))
        self.struck = Counter()  # How often each kind of trouble has come.
        self._random = random.Random(self.seed)
        self._in_a_row = Counter()
        self._lock = threading.Lock()

    def strikes(self, trouble, chance=0.4):
        """Tells whether the named trouble comes this time. It always does at its first chance."""
        with self._lock:
            comes = not self.struck[trouble] or self._random.random() < chance
            comes = comes and self._in_a_row[trouble] < MAX_IN_A_ROW
            self._in_a_row[trouble] = self._in_a_row[trouble] + 1 if comes else 0
            self.struck[trouble] += comes
            return comes
