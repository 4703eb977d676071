"""Tests the node as a program: its state folder, reloading, retention, and the on-demand node."""

import re
import signal
import stat

from harness import processes
from harness.case import ECHO, RUN_ECHO, TroupeTest, attempt_file
from harness.waiting import until


class StateFolder(TroupeTest):
    def test_it_is_private(self):
        self.troupe.start_node()
        self.assertEqual(stat.S_IMODE(self.troupe.state.stat().st_mode), 0o700)

    def test_one_that_holds_other_things_keeps_its_mode_and_the_database_is_private(self):
        self.troupe.write(self.troupe.state / "other", "").parent.chmod(0o755)
        self.troupe.start_node()
        modes = [(self.troupe.state / name).stat().st_mode for name in ("", "troupe.db")]
        self.assertEqual(list(map(stat.S_IMODE, modes)), [0o755, 0o600])

    def test_a_run_is_refused_by_a_node_that_goes_by_another_config(self):
        self.troupe.start_node()
        other = self.troupe.write("other.yaml", {"state": str(self.troupe.state)})
        self.assertIn("goes by", self.troupe.call(*RUN_ECHO, "-c", other, status=2).stderr)

    def test_a_second_node_is_refused_and_harms_nothing(self):
        self.troupe.start_node()
        self.assertIn("already", self.troupe.call("node", status=2).stderr)
        self.assert_has(self.troupe.status(), pid=self.troupe.node.pid)
        self.assert_has(self.troupe.run(ECHO), state="completed")

    def test_it_may_lie_deeper_than_a_sockets_path_can(self):
        self.troupe.state = self.scratch.joinpath(*["a rather long name é"] * 8)
        self.troupe.start_node(concurrency=1)
        self.assert_has(self.troupe.json(*RUN_ECHO), state="completed")
        self.assertTrue((self.troupe.state / "node.sock").is_socket())

    def test_one_from_a_newer_troupe_is_refused(self):
        self.troupe.start_node()
        self.troupe.stop_node()
        self.troupe.query("UPDATE node_state SET schema_version = schema_version + 1")
        for command in ["node", "runs"]:
            result = self.troupe.call(command, status=None)
            self.assertIn(result.returncode, (1, 2))
            self.assertIn("newer", result.stderr)

    def test_by_default_it_follows_xdg_state_home(self):
        self.troupe.write("troupe.yaml", "sandbox: none\n")
        self.troupe.env["XDG_STATE_HOME"] = str(self.scratch / "xdg")
        prompt = attempt_file(self.troupe.json(*RUN_ECHO), "prompt.md")
        self.assertTrue(prompt.is_relative_to(self.scratch / "xdg/troupe"), prompt)

    def test_retention_prunes_old_runs_with_their_folders_and_spares_open_ones(self):
        self.troupe.start_node()
        running = self.troupe.submit(self.job("hang"))
        old = self.troupe.run(ECHO)
        self.troupe.stop_node()
        self.assertTrue(attempt_file(old, "").exists())
        self.troupe.start_node(retention="1s")
        until(lambda: not attempt_file(old, "").exists(), "the old run's folder to go")
        self.assertEqual([record["id"] for record in self.troupe.runs()], [running])
        self.assertTrue(attempt_file(self.troupe.show(running), "prompt.md").exists())


class MissingSecrets(TroupeTest):
    def test_the_node_names_those_that_it_will_need_when_it_starts_and_reloads(self):
        key = self.troupe.write("key", "")
        secret = {"file": str(key)}
        nightly = {"type": "cron", "id": "nightly", "pattern": "0 3 1 1 *"}
        self.troupe.start_node(
            providers={"anthropic": {"key": secret, "headers": {"X-Team": secret, "X-App": "a"}}},
            notify={"url": {"env": "CHAT"}},
            defaults={"driver": "pi", "model": "anthropic/claude-sonnet-5"},
            triggers=[{"on": nightly, "run": {"folder": ".", "flow": "tidy", "task": "Tidy."}}],
        )
        missing = re.findall("`(.*)` is missing", self.troupe.node_log.read_text())
        of_provider = ["providers.anthropic.headers.x-team", "providers.anthropic.key"]
        self.assertEqual(missing, ["notify.url", *of_provider])
        key.write_text("dummy")
        said = self.troupe.call("reload")
        self.assertIn("CHAT is not set", said.stdout + said.stderr)
        self.assertNotIn("anthropic", said.stdout + said.stderr)


class Reload(TroupeTest):
    def setUp(self):
        super().setUp()
        self.troupe.start_node(concurrency=1, defaults={"driver": "test-echo-worker"})

    def test_reload_applies_more_slots_to_runs_that_wait(self):
        for _ in range(3):
            self.troupe.submit(self.job("work never"))
        self.board.await_notes("start")
        self.assert_has(self.troupe.status()["runs"], running=1, queued=2)
        self.troupe.configure(concurrency=3)
        self.troupe.call("reload")
        self.board.await_notes("start", 3)

    def default_driver(self):
        return self.troupe.show(self.troupe.submit({"task": "anything"}))["driver"]

    def test_sighup_reloads(self):
        self.troupe.configure(defaults={"driver": "test-shell-agent"})
        self.troupe.node.send_signal(signal.SIGHUP)
        until(lambda: self.default_driver() == "test-shell-agent", "the new default")

    def test_an_invalid_config_leaves_the_old_in_force_and_says_why(self):
        self.troupe.configure(defaults={"driver": "test-shell-agent"}, concurency=2)
        self.troupe.node.send_signal(signal.SIGHUP)
        until(lambda: "concurency" in self.troupe.node_log.read_text(), "the node to say why")
        self.assertIn("concurency", self.troupe.call("reload", status=2).stderr)
        _, record = self.troupe.ask("POST", "/v1/runs", {"task": "anything"})
        self.assert_has(record, driver="test-echo-worker")

    def test_a_broken_config_does_not_lock_the_operator_out(self):
        self.troupe.configure(concurency=2)
        self.troupe.call("pause")
        self.assert_has(self.troupe.status(), paused=True)


class OnDemand(TroupeTest):
    def start_detached(self):
        run = self.troupe.call("run", *self.board.options("work finish"), "--detach").stdout.strip()
        self.board.await_notes("start")
        status = self.troupe.status()
        self.assert_has(status, onDemand=True)
        return run, status["pid"]

    def test_it_sees_its_work_through_and_then_exits(self):
        run, node = self.start_detached()
        self.board.open("finish")
        processes.await_end(node)
        self.assert_ended(self.troupe.show(run), "completed", "exit")

    def test_it_gives_way_to_a_real_node(self):
        run, node = self.start_detached()
        self.troupe.start_node()
        processes.await_end(node)
        self.assert_has(self.troupe.status(), onDemand=False)
        self.board.open("finish")
        self.assert_ended(self.troupe.await_end(run), "completed", "exit")
        self.assertEqual(self.board.runs("start"), [run])

    def test_it_leaves_a_stopped_nodes_queue_alone(self):
        self.troupe.start_node(concurrency=1)
        self.troupe.submit(self.job("work finish"))
        waiting = self.troupe.submit(ECHO)
        self.board.await_notes("start")
        self.troupe.stop_node()
        self.board.open("finish")
        self.troupe.call(*RUN_ECHO)
        self.assert_has(self.troupe.show(waiting), state="queued")

    def test_commands_that_race_to_start_it_all_succeed(self):
        commands = [self.troupe.spawn(*RUN_ECHO) for _ in range(5)]
        for command in commands:
            self.troupe.finish(command)
        self.assertEqual([record["state"] for record in self.troupe.runs()], ["completed"] * 5)

    def test_looking_starts_no_node(self):
        for command in ["status", "reload", "actors"]:
            result = self.troupe.call(command, status=None)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn("troupe node", result.stderr)
        self.assertEqual(self.troupe.runs(), [])
        self.assertEqual(processes.descendants(), [])
