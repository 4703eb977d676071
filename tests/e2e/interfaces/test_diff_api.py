"""GET /v1/runs/ID/files and /diff show a run's changes, also while it is at work."""

import base64

from harness import namespaces
from harness.case import AsUser, Sandboxed, TroupeTest, attempt_file
from harness.cluster import ClusterTest
from harness.family import Families, declare, open_flow, request
from harness.folder_jobs import FolderJobs
from harness.forges.scripted_jobs import ScriptedJobs
from harness.listener import LISTEN, PORT
from harness.repository import commit_everything
from harness.waiting import until
from harness.web import URL, Visitor, create_token

SECRET = "a-secret-that-the-job-was-given"


def get(troupe, run, call):
    status, answer = troupe.ask("GET", f"/v1/runs/{run}/{call}")
    assert status == 200, answer
    return answer


def listed(troupe, run):
    """Returns whether the list is final, and the status of each path."""
    answer = get(troupe, run, "files")
    return answer["final"], {file["path"]: file["status"] for file in answer["files"]}


def patches(troupe, run):
    return {file["path"]: file["patch"] for file in get(troupe, run, "diff?limit=500")["files"]}


def stamps(folder):
    """Returns what any write to the folder would change."""
    facts = {path: path.lstat() for path in folder.rglob("*")}
    return {path: (stat.st_mode, stat.st_ctime_ns) for path, stat in facts.items()}


class Diffs(AsUser, FolderJobs):
    def test_pages_make_up_the_diff_of_the_command_line(self):
        self.start({"old.txt": "moved\n", "gone.txt": "gone\n"})
        self.work(r"""git switch -qc side; echo side >side; git add side; git commit -qm Side
            git switch -q main; mv old.txt new.txt; rm gone.txt; echo more >>a.txt
            printf 'caf\351\n' >latin; mkdir empty many .circleci; echo x >.circleci/config.yml
            for n in $(seq 60); do echo $n >many/$n; done""")
        files = get(self.troupe, self.run_id, "files")
        self.assert_has(files, final=True)
        by_path = {file["path"]: file for file in files["files"]}
        self.assert_has(by_path["new.txt"], status="added", movedFrom="old.txt", withheld=False)
        self.assertEqual(
            [by_path[n]["status"] for n in ("a.txt", "gone.txt")], ["modified", "deleted"]
        )
        self.assert_has(files["files"][-1], path=".circleci/config.yml", withheld=True)

        first = get(self.troupe, self.run_id, "diff")
        self.assert_has(
            first, final=True, total=66, next=first["files"][49]["cursor"], otherCommits=""
        )
        last = get(self.troupe, self.run_id, f"diff?after={first['next']}")
        self.assertIsNone(last["next"])
        self.assertIn("#> +side\n", last["otherCommits"])
        paged = first["files"] + last["files"]
        self.assertEqual([file["path"] for file in paged], list(by_path))
        texts = [
            f["patch"].encode() if "patch" in f else base64.b64decode(f["patchBase64"])
            for f in paged
        ]
        texts.insert(-1, b"# Withheld: Troupe does not apply the changes below\n")
        with (self.scratch / "diff").open("w") as output:
            self.troupe.spawn("diff", self.run_id, output=output).wait()
        whole = b"".join(texts) + last["otherCommits"].encode()
        self.assertEqual((self.scratch / "diff").read_bytes(), whole)
        self.assertIn(b"+caf\xe9\n", whole)

        self.assert_has(
            get(self.troupe, self.run_id, f"diff?after={paged[-1]['cursor']}"), files=[], next=None
        )
        for query in ("after=x", "limit=0", "limit=x"):
            self.assertEqual(self.troupe.ask("GET", f"/v1/runs/{self.run_id}/diff?{query}")[0], 400)
        without_folder = self.troupe.run(self.job("true"))["id"]
        self.assertEqual(listed(self.troupe, without_folder), (True, {}))

    def test_files_that_come_and_go_between_pages_move_no_others(self):
        self.start()
        run = self.begin("""touch b c d e; note ready; await go
            rm b c; note fewer; await more; touch 0 1 2 3; note more; await end""")
        self.reach("ready")
        after = get(self.troupe, run, "diff?limit=2")["next"]
        for gate, note in ("go", "fewer"), ("more", "more"):
            self.board.open(gate)
            self.reach(note)
            rest = get(self.troupe, run, f"diff?after={after}")["files"]
            self.assertEqual([file["path"] for file in rest], ["d", "e"])

    def test_more_files_than_a_record_lists_are_counted_and_shown(self):
        self.start()
        run = self.begin("seq 1200 | xargs touch; note ready; await end")
        self.reach("ready")
        self.assertEqual(self.diff().count("diff --git"), 1200)
        self.board.open("end")
        self.assert_has(self.finish()["unlisted"], files=200, withheld=0)
        self.assertIn("and 1190 more", self.troupe.call("show", run).stdout)

    def test_a_job_at_work_shows_what_it_will_leave_and_is_not_disturbed(self):
        self.start({".gitignore": "build/\n*.o\n", "same": "same\n", "sub/gone": "gone\n"})
        self.write({"build/old": "old\n", "mine": "untracked\n"})
        run = self.begin("""echo more | tee -a a.txt mine build/old sub/x.o; touch same; rm sub/gone
            mkdir -p sub/build/deep new/a/b/c/d/build
            echo x | tee sub/build/deep/x new/a/b/c/d/build/x
            echo x >new/a/b/c/d/x; ln -s /etc/passwd link; mkfifo fifo
            mkdir locked; echo x >locked/x; chmod 0 locked; note ready; await end""")
        self.reach("ready")
        layer = attempt_file(self.troupe.show(run), "layer")
        before = stamps(layer)
        expected = {"a.txt": "modified", "mine": "modified", "sub/gone": "deleted"}
        expected |= {"link": "added", "new/a/b/c/d/x": "added"}
        self.assertEqual(listed(self.troupe, run), (False, expected))
        so_far = patches(self.troupe, run)
        self.write({"a.txt": "The user's edit\n", "mine": "The user's edit\n"})
        self.assertEqual(patches(self.troupe, run), so_far)
        self.assertEqual(stamps(layer), before)
        self.board.open("end")
        self.finish()
        self.assertEqual(listed(self.troupe, run), (True, expected | {"locked/x": "added"}))
        self.assertLessEqual(so_far.items(), patches(self.troupe, run).items())

    def test_a_job_that_swaps_in_links_and_fifos_shows_nothing_from_outside(self):
        outside = self.troupe.write(self.scratch / "outside/file", "Not for the job\n")
        self.start()
        run = self.begin(f"""python3 - "$board" <<'END'
import ctypes, os, sys
os.mkdir("folder"); os.symlink("{outside.parent}", "folder2")
for name in "folder/file", "file", "pipe":
    open(name, "w").write("Inside\\n")
os.symlink("{outside}", "file2"); os.mkfifo("pipe2")
while not os.path.exists(sys.argv[1] + "/end.gate"):
    for name in b"folder", b"file", b"pipe":
        assert ctypes.CDLL(None).renameat2(-100, name, -100, name + b"2", 2) == 0
END""")
        until(lambda: "+Inside" in str(patches(self.troupe, run)), "the job's files")
        for _ in range(60):
            self.assertNotIn("Not for the job", str(patches(self.troupe, run)))
        # The view goes to the next run while this one is still being asked for.
        self.begin("echo next >next")
        self.board.open("end")

        def is_final():
            page = get(self.troupe, run, "diff")
            self.assertNotRegex(str(page["files"]), "Not for the job|next|deleted")
            return page["final"]

        until(is_final, "the run to end")
        self.assertIn("next", self.finish()["files"])


class Secrets(FolderJobs):
    def setUp(self):
        namespaces.keep_only_loopback()
        super().setUp()

    def test_only_an_admin_sees_a_secret_and_only_once_the_job_has_ended(self):
        secret = self.troupe.write(self.scratch / "secret", SECRET)
        self.start(listen=LISTEN, web={"url": URL})
        viewer = Visitor(create_token(self.troupe, "viewer"))
        self.write(dict.fromkeys([".env", ".env.test"], "password=mine\n"))
        script = """git switch -qc side; echo "$WORD" >side; git add side; git commit -qm Side
            git switch -q main; echo "$WORD" >plain; echo "key: $WORD" | base64 >coded
            echo x | tee -a .env .env.test Jenkinsfile "$WORD"; note ready; await end"""
        run = self.begin(script, env={"WORD": {"file": str(secret)}}, reveal=[".env.test"])
        self.reach("ready")
        names = ["plain", "coded", "[secret]", ".env.test"]
        concealed = {name: f"# {name}: not shown, since it holds a secret\n" for name in names}
        concealed[".env"] = "# .env: not shown, since it is a hidden file\n"

        self.assertNotIn(SECRET.encode().hex(), str(viewer.get(f"/v1/runs/{run}/files")))

        def assert_conceals(client):
            shown = patches(client, run)
            self.assertIn("+x\n", shown.pop("Jenkinsfile"))
            self.assertEqual(shown, concealed)
            self.assertNotIn(SECRET, str([get(client, run, call) for call in ("files", "diff")]))

        assert_conceals(self.troupe)
        self.board.open("end")
        self.finish()
        assert_conceals(viewer)
        self.assertIn(f"+{SECRET}\n", patches(self.troupe, run)["plain"])
        self.assertIn(f"+{SECRET}\n", get(self.troupe, run, "diff")["otherCommits"])

        secret.write_text("the-secret-that-has-replaced-it")
        self.assertEqual(patches(viewer, run)["plain"], concealed["plain"])
        commits = get(viewer, run, "diff")["otherCommits"]
        self.assertIn("b/side", commits)
        self.assertNotIn(SECRET, commits)


class FamilyDiffs(Sandboxed, Families, TroupeTest):
    def test_a_root_shows_its_familys_work_so_far_and_a_pass_has_none(self):
        open_flow(self.troupe, "next", "echo child | tee -a shed >pond; note child; await child")
        commit_everything(self.workspace)
        self.as_role("pass", "echo x >scribble; note pass; await pass; verdict")
        self.troupe.start_node(loop={"rules": [{"on": "any", "run": ["qa"]}]})
        work = "echo root | tee shed >Jenkinsfile\n" + declare("any") + request("next")
        root = self.troupe.submit(self.root(work))
        expected = dict.fromkeys(["shed", "pond", "Jenkinsfile"], "added")
        for role, own in (("child", expected), ("pass", {})):
            [member] = self.board.await_notes(role)
            self.assertEqual(listed(self.troupe, root), (False, expected))
            self.assertEqual(listed(self.troupe, member), (False, own))
            so_far = patches(self.troupe, root)
            self.assertIn("+root\n+child\n", so_far["shed"])
            self.assertIn("+root\n", so_far["Jenkinsfile"])
            self.board.open(role)
        self.troupe.await_end(root)
        self.assertEqual(listed(self.troupe, root), (True, expected))


class HostedDiffs(ScriptedJobs):
    def test_a_run_on_a_repository_has_the_same_diff_at_work_and_once_published(self):
        self.start({".gitignore": "*.o\n", "gone": "gone\n"})
        self.begin(
            """echo more | tee -a README a.o; git rm -q gone; git commit -qam More
            note ready; await end"""
        )
        [run] = self.board.await_notes("ready")
        expected = {"README": "modified", "gone": "deleted"}
        self.assertEqual(listed(self.troupe, run), (False, expected))
        so_far = patches(self.troupe, run)
        self.assertIn(" A garden\n+more\n", so_far["README"])
        self.board.open("end")
        self.assert_has(self.troupe.await_end(run)["changes"], state="published")
        self.assertEqual(listed(self.troupe, run), (True, expected))
        self.assertEqual(patches(self.troupe, run), so_far)


class OtherNodes(Sandboxed, ClusterTest):
    def test_the_node_with_the_files_answers_and_is_named_when_it_cannot(self):
        folder = self.scratch / "garden"
        folder.mkdir()
        self.a.settings |= {"listen": f"{self.a.address}:{PORT}", "web": {"url": URL}}
        (folder / ".env").write_text("password=mine\n")
        self.start()
        viewer = Visitor(create_token(self.a, "viewer"), f"http://{self.a.address}:{PORT}")
        viewer.headers["Host"] = LISTEN
        job = self.job(
            "echo hello | tee shed .env; note ready; await end", node="birch", folder=str(folder)
        )
        run = self.a.submit(job)
        self.board.await_notes("ready")
        self.assertEqual(listed(self.a, run), (False, {"shed": "added", ".env": "added"}))
        self.board.open("end")
        self.a.await_end(run)
        self.assertIn("+hello\n", patches(self.c, run)[".env"])
        self.assertIn("not shown", patches(viewer, run)[".env"])
        self.assertEqual(get(self.a, run, "transcript")["steps"][0]["text"], "hello")
        self.b.kill_node()
        for call in ("files", "diff", "transcript"):
            status, answer = self.a.ask("GET", f"/v1/runs/{run}/{call}")
            self.assertEqual(status, 503)
            self.assertIn("birch, which cannot be reached", answer["error"]["message"])
