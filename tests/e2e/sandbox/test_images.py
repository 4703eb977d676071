"""Tests what is particular to a job in an image. test_image_suite.py has what it shares with
others."""

import os
import re
import signal

from harness import processes
from harness.agents import for_each_agent
from harness.case import ECHO, AsUser, NodeTest, Sandboxed, TroupeTest, attempt_file
from harness.doctor import findings, rule
from harness.images import AgentInImage, InImage
from harness.model import KEY
from harness.paths import FIXTURES
from harness.pi import PiTest
from harness.repository import commit_everything, git
from harness.scripted_model import ANSWER
from harness.waiting import until

COMMANDS = [str(FIXTURES / "commands.js")]
LABEL = 'LABEL dev.pi-dispatch.capabilities="replicas,commands"'


class Jobs(InImage, NodeTest):
    def test_the_image_gives_programs_and_variables_but_no_entrypoint(self):
        script = 'note seen "$ORIGIN $COLOUR $PATH ${LANG-none}"; test ! -e /data'
        run = self.troupe.submit(
            self.job(f"{script} && hang", executable="sh", env={"COLOUR": "red"})
        )
        self.board.await_notes("ready")
        at = ["--run", run, "--attempt", 1]
        self.troupe.call("exec", *at, "--", "sh", "-c", self.board.script(script))
        self.assertEqual(self.board.values("seen"), ["image red /usr/local/bin:/usr/bin none"] * 2)

    def test_the_projects_programs_and_troupes_own_run_there_too(self):
        self.troupe.write("worker", "#!/bin/sh\nexit 7\n").chmod(0o755)
        self.assert_has(self.troupe.run(self.job(":", executable="./worker")), exitCode=7)
        self.assert_ended(self.troupe.run(ECHO), "completed", "exit")

    def test_a_program_that_only_the_host_has_is_refused(self):
        for program in ["bwrap", "/usr/bin/bwrap"]:
            record = self.troupe.run(self.job(":", executable=program))
            self.assert_refused(record, "launch-failed")
            self.assertIn(program, record["message"])

    def test_a_missing_image_is_refused_and_not_pulled(self):
        for name in ["absent", "localhost:1/absent:1", "--help", "Not a name"]:
            record = self.troupe.run(self.job("note start", image=name))
            self.assert_refused(record, "job-image-missing")
            self.assertIn(f'"{name}"', record["message"])
        self.assertEqual(self.board.runs("start"), [])

    def test_a_container_that_cannot_start_is_refused_with_podmans_words(self):
        settings = self.podman.folder / "containers.conf"
        settings.write_text(
            settings.read_text().replace("[engine]", 'devices = ["/dev/absent"]\n[engine]')
        )
        record = self.troupe.run(self.job("note start"))
        self.assert_refused(record, "sandbox-unavailable")
        self.assertIn("could not be built: Error: stat /dev/absent", record["message"])

    def test_podman_stores_no_secret(self):
        self.troupe.write("token", "sk-granted")
        run, _ = self.start_hanging(
            'echo "$TOKEN"; note length ${#TOKEN}', env={"TOKEN": {"file": "token"}}
        )
        self.assertEqual(self.board.values("length"), ["10"])
        stored = [
            file
            for part in ["store", "run", "xdg", "tmp"]
            for file in (self.podman.folder / part).rglob("*")
            if file.is_file()
        ]
        self.assertTrue(any(run.encode() in file.read_bytes() for file in stored))
        self.assertEqual([file for file in stored if b"sk-granted" in file.read_bytes()], [])

    def test_a_large_ignored_folder_is_an_overlay_whatever_it_is_called(self):
        folder = self.troupe.folder('a,b:c "d"=e')
        self.troupe.write(folder / "old/file", "old")
        self.troupe.write(folder / ".gitignore", "data\n")
        os.truncate(self.troupe.write(folder / "data/large", ""), 1 << 30)
        commit_everything(folder)
        script = "rm -r old && mkdir old && touch old/new && git add . && git commit -m Replace"
        record = self.troupe.run(
            self.job(f"grep -q userxattr /proc/mounts && {script}", folder=str(folder))
        )
        self.assert_has(record["changes"], state="applied", files=["old/file", "old/new"])
        self.assertEqual([path.name for path in (folder / "old").iterdir()], ["new"])
        self.assertEqual(self.podman.call("volume", "ls", "--quiet"), "")


class Kills(InImage, NodeTest):
    def test_a_killed_keeper_leaves_no_container_even_with_no_node(self):
        run, attempt = self.start_hanging("trap '' TERM; scatter")
        self.troupe.kill_node()
        self.assertEqual(self.podman.containers(), [f"troupe-{run}-1"])
        processes.send(attempt["keeperPid"])
        until(lambda: not self.podman.containers(), "the container to be removed")
        self.assert_no_descendant_lives()

    def test_the_node_removes_a_container_whose_podman_was_killed_too(self):
        run, attempt = self.start_hanging()
        self.troupe.kill_node()
        everything = [attempt["keeperPid"], *processes.descendants(attempt["keeperPid"])]
        for number in [signal.SIGSTOP, signal.SIGKILL]:
            processes.send_to_all(everything, number)
        processes.reap(everything)  # Podman takes a zombie for alive.
        self.assertEqual(self.podman.containers(), [f"troupe-{run}-1"])
        self.troupe.start_node()
        self.assert_lost(self.troupe.await_end(run), "keeper-lost")
        self.assertEqual(self.podman.containers(), [])

    def test_podmans_exit_code_is_never_taken_for_the_workers(self):
        self.podman.wrap(run='"$podman" "$@" & await leave; exit 0', board=self.board)
        run, _ = self.start_hanging("scatter")
        self.board.open("leave")
        self.assert_lost(self.troupe.await_end(run), "signal")
        self.assert_no_descendant_lives()

    def start_slowly(self, **keys):
        """Returns the run and its attempt, while Podman waits for the gate `create`."""
        self.podman.wrap(run='await create; exec "$podman" "$@"', board=self.board)
        run = self.troupe.submit(self.job("note start", **keys))
        return run, self.troupe.await_start(run)

    def test_a_job_does_not_start_if_its_keeper_is_killed_before_the_container_is_there(self):
        run, attempt = self.start_slowly()
        processes.send(attempt["keeperPid"])
        self.assert_lost(self.troupe.await_end(run), "keeper-lost")
        self.board.open("create")
        processes.await_end(attempt["pid"])
        self.assertEqual(self.board.runs("start"), [])

    def test_nor_if_it_is_cancelled_by_then(self):
        run, _ = self.start_slowly()
        attempt_file(self.troupe.show(run), "control").write_text("c")
        self.board.open("create")
        self.assert_ended(self.troupe.await_end(run), "cancelled", "cancelled")
        self.assertEqual(self.board.runs("start"), [])


class KillsAsUser(AsUser, Kills):
    pass


@for_each_agent(AgentInImage)
class Work:
    def test_it_edits_and_commits_with_no_key_and_no_network_across_a_killed_node(self):
        self.troupe.write("workspace/notes", "teh\n")
        commit_everything(self.workspace)
        look = f"""cat /proc/[0-9]*/environ >"$board/seen"
            try network curl -f --noproxy '*' {self.model.url}"""
        self.start_with_model(
            "sh:" + self.board.script(look), "sh:echo the >notes; git commit -am Fix", "pause"
        )
        run = self.troupe.submit(self.task())
        until(self.model.paused.is_set, "the last reply to begin")
        self.troupe.kill_node()
        self.model.resume.set()
        self.troupe.start_node()
        record = self.troupe.await_end(run)

        self.assert_ended(record, "completed", "stop", report=ANSWER)
        self.assert_paid_for(record, calls=3)
        self.assertEqual((self.workspace / "notes").read_text(), "the\n")
        branch = record["changes"]["branch"]
        self.assertEqual(git(self.workspace, "log", "--format=%s", branch), "Fix\nBegin")
        self.assertEqual(self.board.values("failed"), ["network"])
        seen = (self.board.folder / "seen").read_text()
        self.assertIn("PF_RUN_ID", seen)
        self.assertNotIn(KEY, seen)
        self.assertEqual(self.podman.containers(), [])


class Commands(AgentInImage, PiTest):
    def test_a_command_needs_the_label_that_its_refusal_prints(self):
        self.podman.build("plain", "FROM pi", 'LABEL dev.pi-dispatch.capabilities="replicas"')
        self.start_with_model("ok")
        keys = self.pi(command="ask Why?", model="local/m1", extensions=COMMANDS, image="plain")
        record = self.troupe.run(keys)
        self.assert_refused(record, "job-image-commands-unsupported")
        self.assertEqual(self.model.requests, [])
        self.podman.build("plain", "FROM plain", re.search("LABEL .*", record["message"])[0])
        self.assert_ended(self.troupe.run(keys), "completed", "stop")


class Doctor(AgentInImage, AsUser, PiTest):
    def test_it_checks_each_image_and_asks_its_pi(self):
        deaf = "#!/bin/sh\necho 1.11.0\n"
        self.troupe.write(self.podman.folder / "liar/pi", deaf).chmod(0o755)
        self.podman.build("liar", "FROM tools", "COPY pi /usr/bin", LABEL)
        self.podman.build("shy", "FROM pi", 'LABEL dev.pi-dispatch.capabilities="replicas"')
        self.troupe.write("commands.js", (FIXTURES / "commands.js").read_text())
        rules = [
            rule(name, **self.pi(command="record it", extensions=["commands.js"], image=name))
            for name in ["pi", "liar", "shy", "tools", "absent"]
        ]
        self.troupe.configure(triggers=[*rules, rule("typo", **self.pi(command="recrod"))])
        said = findings(self.troupe, status=1)
        for expected in [
            r"ok podman .*Podman \d",
            "ok image in pi: a container starts",
            r"ok pi in pi: pi 1\.",
            "ok image in pi: its label has `commands`",
            "ok command in pi: rule pi runs /record",
            "failed command in pi: rule typo runs /recrod: no extension",
            "failed image in liar: its label has `commands`, but pi did not list",
            f"failed command in shy: .*{LABEL}",
            "failed pi in tools: ",
            'failed image .*no local image "absent"',
        ]:
            self.assertRegex(said, expected)
        self.assertEqual(self.podman.containers(), [])


class BrokenPodman(Sandboxed, TroupeTest):
    def test_a_run_is_refused_and_doctor_says_why(self):
        self.troupe.add_program("podman", "echo 'Error: no store' >&2; exit 125")
        self.troupe.start_node(defaults={"driver": "test-echo-worker", "image": "any"})
        record = self.troupe.run(self.job("note start"))
        self.assert_refused(record, "sandbox-unavailable")
        self.assertIn("no store", record["message"])
        self.assertEqual(self.board.runs("start"), [])
        self.assertRegex(findings(self.troupe, status=1), "failed podman .*no store")
