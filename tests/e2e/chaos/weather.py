"""Lets a server that Troupe calls be out of order for a while."""

import threading
import time

LONGEST_WAIT = 3  # A spell that no call meets within this many seconds is no fault.


class Weather:
    def __init__(self):
        self._spell = None
        self._met = threading.Event()

    def meet(self, *spells):
        """Returns the present spell if it is one of these, and then counts it as having hit."""
        spell = self._spell
        if spell not in spells:
            return None
        self._met.set()
        return spell

    def hold(self, spell, seconds):
        """Returns whether a call met the spell, which then lasts for so many seconds more."""
        self._met.clear()
        self._spell = spell
        if has_hit := self._met.wait(LONGEST_WAIT):
            time.sleep(seconds)
        self._spell = None
        return has_hit
