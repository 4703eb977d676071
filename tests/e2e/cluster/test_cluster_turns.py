"""Nodes disturb each other only where they must."""

from harness.cluster import ClusterTest
from harness.forges.case import Forges
from harness.forges.github import GitHub
from harness.model import ModelTest
from harness.postgres import OnPostgres
from harness.waiting import until

TURN = "SELECT pg_advisory_lock('node_state'::regclass::bigint)"


class News(ClusterTest):
    def news_during(self, work):
        """Returns the words that the nodes sent each other, which the server logs."""
        self.postgres.query("ALTER SYSTEM SET log_statement = 'all'")
        self.postgres.query("SELECT pg_reload_conf()")
        before = self.postgres.log.stat().st_size
        work()
        lines = self.postgres.log.read_bytes()[before:].decode().splitlines()
        notices = [lines[at + 1] for at, line in enumerate(lines) if "pg_notify" in line]
        return {word for line in notices for word in line.split("'")[3].split()[1:]}

    def test_a_run_wakes_only_nodes_that_can_take_it(self):
        self.c.settings["cluster"]["labels"] = ["gpu"]
        self.start()
        self.assertEqual(self.news_during(lambda: self.a.run(self.job("true"))), set())
        on_gpu = self.job("true", node="gpu")
        self.assertEqual(self.news_during(lambda: self.a.run(on_gpu)), {"cedar:submitted"})
        self.a.call("drain")
        self.c.call("drain")
        anywhere = self.job("true")
        self.assertEqual(self.news_during(lambda: self.a.run(anywhere)), {"birch:submitted"})


class WhileTheTurnIsHeld(OnPostgres, Forges, ModelTest):
    forge_class = GitHub

    def test_deliveries_are_stored_and_the_lease_is_renewed(self):
        self.troupe.settings["cluster"]["lease"] = "5s"
        self.start_with_script("true")
        query = self.postgres.query
        with self.postgres.holding(TURN):
            self.ask()
            until(lambda: query("SELECT 1 FROM pg_locks WHERE NOT granted"), "a writer to wait")
            self.ask()
            self.assertEqual(
                query("SELECT COUNT(*) FROM deliveries WHERE decision = 'pending'"), "4"
            )
            lease = query("SELECT lease_until FROM nodes")
            until(lambda: query("SELECT lease_until FROM nodes") > lease, "a renewal")
        self.assertEqual([run["state"] for run in self.await_runs(2)], ["completed"] * 2)
