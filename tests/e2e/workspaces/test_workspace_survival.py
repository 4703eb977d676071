"""In a folder, neither the user's uncommitted lines nor the job's work are ever lost."""

import os
import resource

from harness import processes
from harness.case import AsUser
from harness.folder_jobs import FolderJobs, numbered
from harness.repository import contents
from harness.waiting import until

EDIT_LAST = "sed -i 's/^line 20/job/' a.txt"
MINE, BOTH = numbered(line1="mine"), numbered(line1="mine", line20="job")


class UsersLines(FolderJobs):
    def edit_and_work(self, script):
        self.start()
        self.write({"a.txt": MINE})
        return self.work(script)

    def test_an_edit_that_the_job_stashed_is_merged_back(self):
        changes = self.edit_and_work(f"git stash; {EDIT_LAST}; git commit -am Edit")
        self.assertEqual((changes["state"], self.read("a.txt")), ("applied", BOTH))
        self.troupe.call("undo", self.run_id)
        self.assertEqual((self.read("a.txt"), self.job_branches()), (MINE, []))

    def test_an_edit_that_the_job_checked_out_over_is_merged_back(self):
        changes = self.edit_and_work(f"git checkout -- a.txt; {EDIT_LAST}")
        self.assertEqual((changes["state"], self.read("a.txt")), ("applied", BOTH))

    def test_a_dropped_edit_that_overlaps_the_jobs_is_a_conflict(self):
        changes = self.edit_and_work("git reset --hard; sed -i '1s/.*/job/' a.txt; echo job >b.txt")
        self.assert_has(changes, state="kept", conflicts=["a.txt"])
        self.assertEqual(self.read("a.txt"), MINE)
        self.assertFalse((self.folder / "b.txt").exists())
        self.assertRegex(self.diff(), r"(?s)a\.txt.*\n\+job\n.*b\.txt.*\n\+job\n")

    def test_the_jobs_own_edit_may_replace_an_uncommitted_line(self):
        changes = self.edit_and_work("git status; git diff; sed -i s/mine/job/ a.txt")
        self.assertEqual((changes["state"], self.read("a.txt")), ("applied", numbered(line1="job")))

    def test_a_file_that_is_taken_back_to_its_commit_is_withheld(self):
        changes = self.edit_and_work("git show HEAD:a.txt >a.txt; echo job >b.txt")
        self.assert_has(changes, state="applied", files=["b.txt"], withheld=["a.txt"])
        self.assertEqual(self.read("a.txt"), MINE)

    def test_an_untracked_file_survives_git_clean_but_not_rm(self):
        self.start()
        self.write({"notes.txt": "mine\n"})
        self.assert_has(self.work(f"git clean -fd; {EDIT_LAST}"), withheld=["notes.txt"])
        self.assertEqual(self.read("notes.txt"), "mine\n")
        self.assert_has(self.work("rm notes.txt"), state="applied", files=["notes.txt"])
        self.assertFalse((self.folder / "notes.txt").exists())

    def test_an_edit_survives_a_stash_whatever_the_line_ends(self):
        self.start({".gitattributes": "*.txt text eol=crlf\n"})
        mine = MINE.replace("\n", "\r\n")
        self.write({"a.txt": mine})
        self.work("git stash")
        self.assertEqual(self.read("a.txt"), mine)
        self.assert_has(self.work(f"git stash; {EDIT_LAST}"), state="applied")
        self.assertEqual(self.read("a.txt"), BOTH.replace("\n", "\r\n"))

    def test_an_edit_survives_a_stash_whatever_the_encoding(self):
        encoded = self.folder / "wide.ini"
        encoded.write_bytes(numbered().encode("utf-16-le"))
        self.start({".gitattributes": "*.ini text working-tree-encoding=UTF-16LE\n"})
        encoded.write_bytes(MINE.encode("utf-16-le"))
        self.work('git diff >"$board/seen"; git stash')
        self.assertIn("\n-line 1\n+mine\n", self.seen())
        self.assertEqual(encoded.read_bytes().decode("utf-16-le"), MINE)


class StableView(FolderJobs):
    def append_between(self, leave, come_back):
        """The job appends to a.txt after the one git command of the user's and before the other."""
        self.begin("note began; await left; echo job >>a.txt; note appended; await back")
        self.reach("began")
        self.git(*leave)
        self.board.open("left")
        self.reach("appended")
        self.git(*come_back)
        self.board.open("back")
        self.assert_has(self.finish(), state="applied")

    def test_the_user_stashes_and_pops_meanwhile(self):
        self.start()
        self.write({"a.txt": MINE})
        self.append_between(["stash"], ["stash", "pop"])
        self.assertEqual(self.read("a.txt"), MINE + "job\n")

    def test_the_user_visits_another_branch_meanwhile(self):
        self.start()
        self.git("switch", "--quiet", "--create", "other")
        self.write({"a.txt": numbered(line5="other")})
        self.git("commit", "--all", "--message", "Other")
        self.git("switch", "--quiet", "main")
        self.append_between(["switch", "--quiet", "other"], ["switch", "--quiet", "main"])
        self.assertEqual(self.read("a.txt"), numbered() + "job\n")

    def test_the_job_sees_nothing_of_what_the_user_does_meanwhile(self):
        self.start({".gitignore": "*.log\n", "gone.txt": "before\n", "kept.txt": "before\n"})
        self.write({"untracked.txt": "before\n", "ignored.log": "before\n"})
        look = "grep -r -e before -e after --exclude-dir=.git . | sort; git log --format=%s"
        self.begin(f'note began; await changed; ({look}) >"$board/seen"')
        self.reach("began")
        self.write(dict.fromkeys(["kept.txt", "untracked.txt", "ignored.log", "new"], "after\n"))
        (self.folder / "gone.txt").unlink()
        self.git("commit", "--all", "--message", "Later")
        before = contents(self.folder)
        self.board.open("changed")
        self.assert_has(self.finish(), state="none")
        names = ["gone.txt", "ignored.log", "kept.txt", "untracked.txt"]
        self.assertEqual(self.seen().split(), [*(f"./{name}:before" for name in names), "Begin"])
        self.assertEqual(contents(self.folder), before)


class JobsFiles(FolderJobs):
    def setUp(self):
        super().setUp()
        files = dict.fromkeys(["helpers/util.py", "src/main.py", "docs/css/site.css"], "code\n")
        self.start({".gitignore": "lib/\n*.pyc\n"} | {n: n + text for n, text in files.items()})

    def test_a_move_into_an_ignored_folder_never_arrives_by_half(self):
        changes = self.work("mv helpers lib")
        places = [name for name in ("helpers", "lib") if (self.folder / name / "util.py").exists()]
        self.assertIn(places, (["helpers"], ["lib"]))
        if places == ["helpers"]:
            self.assertIn("helpers/", str(changes["withheld"]))
            self.assertIn("lib/util.py", self.diff())

    def test_a_move_to_a_protected_path_is_withheld_on_both_sides(self):
        changes = self.work(f"mv helpers/util.py DECISIONS.md; {EDIT_LAST}")
        self.assert_has(changes, files=["a.txt"], withheld=["DECISIONS.md", "helpers/util.py"])
        self.assertTrue((self.folder / "helpers/util.py").exists())

    def test_a_file_that_is_no_longer_ignored_arrives(self):
        self.work("sed -i /lib/d .gitignore; mkdir lib; echo job | tee lib/util.py lib/util.pyc")
        self.assertEqual(list(contents(self.folder / "lib")), ["util.py"])

    def test_a_file_that_is_only_now_ignored_arrives(self):
        self.work("echo '*.csv' >>.gitignore; echo job >data.csv")
        self.assertEqual(self.read("data.csv"), "job\n")

    def test_an_ignored_file_that_the_job_added_to_git_arrives(self):
        self.work("mkdir lib; echo job | tee lib/added lib/other; git add --force lib/added")
        self.assertEqual(list(contents(self.folder / "lib")), ["added"])

    def test_a_folder_with_an_ignored_file_is_replaced_by_a_link(self):
        self.write({"src/main.pyc": "compiled\n"})
        changes = self.work("mv src pkg; ln -s pkg src")
        if changes["state"] == "applied":
            self.assertEqual((self.folder / "src").readlink().name, "pkg")
        else:
            self.assertIn("src/main.pyc", f"{changes['conflicts']} {changes['message']}")
        self.assertEqual(sorted(contents(self.folder / "src")), ["main.py", "main.pyc"])

    def test_git_moves_a_folder(self):
        changes = self.work("git mv docs/css docs/styles")
        self.assert_has(changes, state="applied", withheld=[])
        self.assertEqual(list(contents(self.folder / "docs")), ["styles/site.css"])


class JobsCommits(FolderJobs):
    def setUp(self):
        super().setUp()
        self.start()

    def commit_on(self, name):
        return f"git switch -c {name} main; echo job >{name}; git add {name}; git commit -m {name}"

    def test_every_branch_and_a_stash_arrive_and_undo_deletes_them(self):
        stash = "echo stashed >>a.txt; git stash"
        changes = self.work(f"{self.commit_on('one')}; {self.commit_on('two')}; {stash}")
        branch = f"troupe/{self.run_id}"
        self.assertEqual(self.job_branches(), [branch, f"{branch}-one", f"{branch}-stash"])
        self.assert_has(changes, state="applied", branch=branch)
        self.assertIn(f"{branch}-one", changes["otherBranches"])
        self.assertEqual(self.git("log", "--format=%s", branch), "two\nBegin")
        self.assertEqual(self.git("log", "--format=%s", f"{branch}-one"), "one\nBegin")
        self.assertIn("stashed", self.git("show", f"{branch}-stash:a.txt"))
        self.troupe.call("undo", self.run_id)
        self.assertEqual(self.job_branches(), [])

    def test_a_branch_that_the_job_left_arrives(self):
        changes = self.work(f"{self.commit_on('one')}; git switch main")
        self.assert_has(changes, state="applied", files=[], branch=f"troupe/{self.run_id}")
        self.assertEqual(self.git("show", f"{changes['branch']}:one"), "job")

    def forbid_new_processes(self):
        """Lowers a limit of the node alone, and returns the function that restores it. The limit
        on processes does not bind root, so there the node's children get too small a stack."""
        node = self.troupe.node.pid
        kind, low = (resource.RLIMIT_NPROC, 1) if os.geteuid() else (resource.RLIMIT_STACK, 4096)
        usual = resource.prlimit(node, kind)
        resource.prlimit(node, kind, (low, usual[1]))
        return lambda: resource.prlimit(node, kind, usual)

    def test_commits_are_read_later_if_the_node_can_start_no_process(self):
        self.begin(f"{self.commit_on('one')}; note committed; await hindered")
        self.reach("committed")
        attempt = self.troupe.await_start(self.run_id)
        log_size = self.troupe.node_log.stat().st_size
        restore_limit = self.forbid_new_processes()
        self.board.open("hindered")
        processes.await_end(attempt["keeperPid"])

        def has_tried():
            changes = self.troupe.show(self.run_id)["changes"]
            said = self.troupe.node_log.read_bytes()[log_size:]
            return changes["state"] != "pending" or changes["message"] or b"have to wait" in said

        until(has_tried, "the node to tell of its failure, in the record or the log")
        restore_limit()
        if self.finish()["state"] == "kept":
            self.troupe.call("apply", self.run_id)
        self.assertEqual(self.job_branches(), [f"troupe/{self.run_id}"])
        self.assertEqual(self.git("show", f"troupe/{self.run_id}:one"), "job")
        self.assertEqual(self.read("one"), "job\n")


class UsersLinesAsUser(AsUser, UsersLines):
    pass


class StableViewAsUser(AsUser, StableView):
    pass


class JobsFilesAsUser(AsUser, JobsFiles):
    pass


class JobsCommitsAsUser(AsUser, JobsCommits):
    pass
