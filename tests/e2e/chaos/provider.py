"""Provides a model that lags and fails, and that knows whose calls it has begun to answer."""

import random
import time

from chaos.evidence import Try
from chaos.weather import Weather
from harness.model import KEY, PRICES
from harness.model_faults import FREE
from harness.scripted_model import ScriptedModel

SPELLS = ("slow", "cut", *FREE)


class Provider(ScriptedModel):
    """A job names its attempt in its message."""

    def __init__(self):
        super().__init__()
        self.weather = Weather()
        self.replies = []

    def settings(self):
        model = {"api": "openai-chat", "url": f"{self.url}/v1", "models": {"m1": PRICES}}
        return {"local": model | {"key": {"env": "LOCAL_KEY"}}}

    def environment(self):
        return {"LOCAL_KEY": KEY}

    def take_step(self, request):
        spell = self.weather.meet(*SPELLS)
        if spell in FREE:
            return spell
        job, number = request.body["messages"][0]["content"].split()
        self.replies.append((Try(job, int(number)), spell != "cut"))
        if spell == "slow":
            time.sleep(random.uniform(0.2, 1.5))
        return "cut" if spell == "cut" else "ok"

    def handle_error(self, *_):
        """A gateway that was killed leaves a broken connection."""
