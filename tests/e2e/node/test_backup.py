"""A backup is taken of a live node, and nothing in it runs again unasked."""

import sqlite3
from contextlib import closing

from harness.case import Sandboxed, TroupeTest
from harness.forges.case import PHRASE, Forges
from harness.forges.github import GitHub
from harness.forges.jobs import WORK
from harness.model import ModelTest
from harness.postgres import OnPostgres
from harness.waiting import until


class Restoring:
    def lose_the_store(self):
        self.troupe.stop_node()
        (self.troupe.state / "troupe.db").rename(self.scratch / "lost.db")


class Backups(Restoring, Sandboxed, TroupeTest):
    def test_work_that_was_done_since_the_backup_waits_for_a_person(self):
        self.troupe.start_node(concurrency=1)
        folder, backup = self.troupe.folder("garden"), self.scratch / "backup"
        script = 'note start; await done; echo "$PF_TASK_ID" >>log'
        old = self.troupe.run(self.job("report Sown"))["id"]
        running, queued = (self.troupe.submit(self.job(script, folder=str(folder))) for _ in "12")
        self.troupe.await_start(running)
        self.troupe.call("token", "create", "dashboard", "--role", "viewer")
        self.assertEqual(self.troupe.json("backup", backup)["runs"], 3)
        self.assertEqual(backup.stat().st_mode & 0o777, 0o600)
        self.assertIn("exists already", self.troupe.call("backup", backup, status=2).stderr)
        self.board.open("done")
        self.troupe.await_idle()
        self.assertIn("stop the node", self.troupe.call("restore", backup, status=2).stderr)

        self.lose_the_store()
        said = self.troupe.call("restore", backup).stdout
        for word in (running[:8], queued[:8], "dashboard", "paused"):
            self.assertIn(word, said)
        self.assertNotIn(old[:8], said)
        self.assertIn("already", self.troupe.call("restore", backup, status=2).stderr)
        self.troupe.start_node()
        self.assert_has(self.troupe.status(), paused=True)
        self.assert_has(self.troupe.show(old), state="completed", report="Sown")
        self.assert_has(self.troupe.show(running), state="unknown_exit", reason="restored")
        self.assert_has(self.troupe.show(queued), state="refused", reason="restored")
        self.assertEqual(self.troupe.json("token", "list"), [])

        self.troupe.call("resume")
        fresh = self.troupe.run(self.job(script, folder=str(folder)))["id"]
        self.troupe.call("retry", running)
        self.assert_has(self.troupe.await_end(running), state="completed")
        self.assertEqual((folder / "log").read_text().split(), [running, queued, fresh, running])

    def test_only_a_whole_backup_is_restored(self):
        self.troupe.start_node()
        self.troupe.run(self.job("true"))
        backup, torn, other = (self.scratch / name for name in ("backup", "torn", "other"))
        self.troupe.call("backup", backup)
        torn.write_bytes(backup.read_bytes()[:-20000])
        with closing(sqlite3.connect(other)) as database:
            database.execute("CREATE TABLE plants (name)")
        self.lose_the_store()
        for file in (torn, other, self.scratch / "missing", self.troupe.root / "troupe.yaml"):
            self.assertIn(str(file), self.troupe.call("restore", file, status=2).stderr)
        self.assertEqual(len(self.troupe.json("restore", backup)["runs"]), 0)
        self.assertEqual(len(self.troupe.runs()), 1)


class BackupsOnPostgres(OnPostgres, Backups):
    def lose_the_store(self):
        self.troupe.stop_node()
        self.postgres.query("DROP SCHEMA public CASCADE; CREATE SCHEMA public")


class OnAForge(Restoring, Forges, Sandboxed, ModelTest):
    forge_class = GitHub

    def test_an_event_from_before_the_restore_is_neither_run_nor_answered_again(self):
        self.start_with_script(WORK)
        self.board.open("done")
        self.troupe.call("pause")
        waiting = self.ask()
        self.await_comment(waiting, "ueued")
        self.troupe.call("backup", self.scratch / "backup")
        later = self.ask()
        said = f'"body": "{PHRASE}"'.encode()
        delivery = [it for it in self.forge.deliveries if said in it.body][-1]
        self.troupe.call("resume")
        self.await_runs(2)
        told = [self.status_comments(issue) for issue in (waiting, later)]

        self.lose_the_store()
        self.troupe.call("restore", self.scratch / "backup")
        self.troupe.start_node()
        self.troupe.call("resume")
        self.assertEqual(self.forge.deliver(delivery), 202)
        for record in self.await_runs(2):
            self.assert_has(record, state="refused", reason="restored")
        restored_at = self.forge.now()
        until(lambda: self.forge.now() > restored_at + 1, "GitHub's next second")
        self.ask()
        self.assert_has(self.await_runs(3)[-1], state="completed")
        self.assertEqual([self.status_comments(issue) for issue in (waiting, later)], told)
        self.assertEqual((len(self.forge.pulls()), len(self.board.runs("start"))), (3, 3))

    def test_a_backup_cannot_be_used_in_place_of_the_store(self):
        self.start_with_script(WORK)
        self.troupe.call("backup", self.scratch / "backup")
        self.troupe.stop_node()
        for file in self.troupe.state.glob("troupe.db*"):
            file.unlink()
        (self.scratch / "backup").rename(self.troupe.state / "troupe.db")
        self.assertIn("`troupe restore`", self.troupe.call("node", status=2).stderr)
