"""Kills the node at random moments under load, then holds the store against the jobs' own log."""

import http.client
import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from harness.case import TroupeTest
from harness.postgres import OnPostgres
from harness.waiting import until

SLOTS = 4
MAX_BACKLOG = 16


class RandomKills(TroupeTest):
    kills = 100

    def test_the_store_agrees_with_the_jobs(self):
        seed = os.environ.get("TROUPE_TEST_SEED", "1")
        with self.subTest(seed=seed):
            self.check(self.kill_under_load(seed))

    def kill_under_load(self, seed):
        self.troupe.configure(concurrency=SLOTS)
        moments = random.Random(f"kills {seed}")
        enough = threading.Event()
        with ThreadPoolExecutor() as pool:
            load = pool.submit(self.submit_jobs, random.Random(f"jobs {seed}"), enough)
            try:
                for _ in range(self.kills):
                    self.give_a_node_its_time(moments)
                    self.troupe.kill_node()
                self.troupe.start_node()
            finally:
                enough.set()
            return load.result()

    def give_a_node_its_time(self, moments):
        if moments.random() < 0.3:  # It dies while it is still starting, or adopting.
            self.troupe.spawn_node()
            time.sleep(moments.uniform(0, 0.06))
        else:
            self.troupe.start_node()
            time.sleep(moments.uniform(0, 0.4))

    def submit_jobs(self, choices, enough):
        """Returns the exit codes that each acknowledged run is to have, attempt by attempt."""
        plans = {}
        while not enough.is_set():
            if len(plans) - len(set(self.board.runs("start"))) >= MAX_BACKLOG:
                enough.wait(0.02)
                continue
            codes = choices.choice([[0], [0], [2], [3, 0], [9, 137]])
            script = f"""note start "$PF_WORKER_ATTEMPT"
                sleep {choices.choice([0, 0, 0.02, 0.1, 0.3])}
                note end
                exit $((PF_WORKER_ATTEMPT == 1 ? {codes[0]} : {codes[-1]}))"""
            keys = self.job(script, key=f"job-{len(plans)}", attempts=2, retryDelay="10ms")
            plans[until(lambda keys=keys: self.offer(keys), "an acknowledgement")] = codes
        return plans

    def offer(self, keys):
        try:
            status, record = self.troupe.ask("POST", "/v1/runs", keys)
        except (OSError, http.client.HTTPException, ValueError):
            return None  # It may have been stored or not. The key makes it safe to send again.
        self.assertIn(status, (200, 201, 503), record)
        return record.get("id")

    def check(self, plans):
        records = self.troupe.await_idle()
        self.assertGreater(len(plans), MAX_BACKLOG)
        stored = {r["id"]: [attempt["exitCode"] for attempt in r["attempts"]] for r in records}
        self.assertEqual(stored, plans)
        for record in records:
            self.assert_has(record, state="failed" if plans[record["id"]][-1] else "completed")
        attempts = [(r["id"], str(a["number"])) for r in records for a in r["attempts"]]
        starts = zip(self.board.runs("start"), self.board.values("start"), strict=True)
        self.assertCountEqual(starts, attempts)
        self.assertCountEqual(self.board.runs("end"), self.board.runs("start"))
        self.assertLessEqual(self.board.most_at_once(), SLOTS)


class RandomActorKills(RandomKills):
    kills = 20

    def give_a_node_its_time(self, moments):
        self.troupe.start_node()
        # Any more, and a supervisor may rightly give up.
        for _ in range(4):
            name = moments.choice(["node-supervisor", "store", "dispatcher", "worker-supervisor"])
            self.troupe.call("actors", "kill", name, status=None)  # It may be down already.
            time.sleep(moments.uniform(0, 0.3))


class RandomKillsOnPostgres(OnPostgres, RandomKills):
    kills = 40


class RandomActorKillsOnPostgres(OnPostgres, RandomActorKills):
    kills = 10


class ManyRandomKills(RandomKills):
    long = True
    kills = 1000


class ManyRandomActorKills(RandomActorKills):
    long = True
    kills = 200


class ManyRandomKillsOnPostgres(OnPostgres, ManyRandomKills):
    pass
