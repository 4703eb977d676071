"""Tests where a forge job's work goes, however it ends and whatever people do meanwhile."""

from harness.family import declare, request
from harness.forges.case import PHRASE, Forges
from harness.forges.jobs import WORK, ForgeJobs
from harness.model import ModelTest
from harness.waiting import until

STOPPED = "echo half >shed; call_model; call_model; hang"
ONE_TURN = {"model": "local/m1", "maxTurns": 1}


class Publishing(ForgeJobs):
    def test_a_pull_requests_changes_go_to_its_branch(self):
        self.start_with_script(WORK)
        self.board.open("done")
        self.forge.open_pull("feature", {"shed": "walls\n"})
        (record,) = self.await_runs()
        self.assertEqual(self.forge.git.files("feature")["shed"].split(), ["walls", record["id"]])
        self.assertEqual(len(self.forge.pulls()), 1)
        until(
            lambda: any("pushed this" in (d["message"] or "") for d in self.decided()), "its push"
        )
        self.await_runs()

    def test_a_branch_that_has_moved_is_never_forced(self):
        self.start_with_script(WORK)
        pull = self.forge.open_pull("feature", {"shed": "walls\n"})
        (run,) = self.board.await_notes("start")
        self.forge.webhook_url = None
        moved = self.forge.push("feature", {"shed": "bricks\n"})
        self.board.open("done")
        branch = self.await_runs()[0]["changes"]["branch"]
        self.assertEqual(self.forge.git.branches()["feature"], moved)
        self.assertEqual(self.forge.git.files(branch)["shed"].split(), ["walls", run])
        self.assert_has(vars(self.forge.pulls()[1]), branch=branch, base="feature")
        self.assertIn("had moved", self.status_comments(pull)[0])

    def test_failures_refusals_and_no_change_are_told_and_make_no_branch(self):
        script = (
            'case $(jq -r .issue.title "$TROUPE_EVENT_PATH") in Fail) echo x >shed; exit 3;; esac'
        )
        self.start_with_script(script, run={"attempts": 1})
        idle, failing = (self.ask(self.forge.open_issue(title)) for title in ("Idle", "Fail"))
        self.await_runs(2)
        self.assertIn("so there is no branch", self.status_comments(idle)[0])
        self.assertIn("**Failed:**", self.status_comments(failing)[0])
        (self.board.folder / "agent.sh").unlink()
        self.await_comment(self.ask(), "**Could not start:**")
        self.assertEqual(list(self.forge.git.branches()), ["main"])

    def test_work_that_a_limit_stopped_becomes_a_draft(self):
        self.start_with_script(STOPPED, run=ONE_TURN)
        self.ask()
        self.await_runs()
        (pull,) = self.forge.pulls()
        self.assertTrue(pull.draft)
        self.assertIn("turn-budget", pull.body)
        self.assertEqual(self.forge.git.files(pull.branch)["shed"], "half")

    def test_changes_that_were_only_commented_on_can_be_published_by_hand(self):
        self.start_with_script(WORK, run={"publish": "comment"})
        self.board.open("done")
        issue = self.ask()
        (record,) = self.await_runs()
        self.assertIn("not published", self.status_comments(issue)[0])
        self.assertEqual(self.forge.pulls(), [])
        self.assertIn(f"+{record['id']}", self.troupe.call("diff", record["id"]).stdout)
        self.troupe.call("apply", record["id"])
        self.assert_published_once(issue)

    def test_a_granted_secret_reaches_neither_the_comment_nor_the_branch(self):
        self.troupe.env["GRANTED"] = secret = "a-granted-secret-value"
        script = 'report "It is $KEY"; echo "$KEY" >leak; echo walls >shed'
        self.start_with_script(script, run={"env": {"KEY": {"env": "GRANTED"}}})
        issue = self.ask()
        self.await_runs()
        (pull,), (comment,) = self.forge.pulls(), self.status_comments(issue)
        self.assertIn("It is", comment)
        self.assertNotIn(secret, comment + pull.body + str(self.forge.git.files(pull.branch)))

    def test_with_publish_none_the_forge_hears_nothing(self):
        self.start_with_script(WORK, run={"publish": "none"})
        self.board.open("done")
        issue = self.ask()
        self.assert_has(self.await_runs()[0]["changes"], state="kept", files=["shed"])
        self.assertEqual((self.status_comments(issue), self.forge.pulls()), ([], []))

    def test_a_draft_whose_push_was_refused_is_still_a_draft_when_it_is_applied(self):
        self.start_with_script(STOPPED, run=ONE_TURN)
        allow = self.forbid(lambda call: "git-receive-pack" in call.query_text)
        issue = self.ask()
        (record,) = self.await_runs()
        self.assertIn("Publishing failed", self.status_comments(issue)[0])
        allow()
        self.troupe.call("apply", record["id"])
        (pull,) = self.forge.pulls()
        self.assertTrue(pull.draft)
        self.assertEqual(self.forge.git.files(pull.branch)["shed"], "half")

    def test_a_forks_patch_that_is_not_text_is_kept(self):
        self.start_with_script(r"printf 'caf\351\n' >shed")
        pull = self.forge.open_pull("feature", {"shed": "walls\n"}, fork=True)
        self.ask(pull)
        self.assert_has(self.await_runs()[0]["changes"], state="kept", files=["shed"])
        self.assertNotIn("+caf", self.status_comments(pull)[0])

    def test_files_that_a_job_left_unreadable_do_not_hold_the_issue(self):
        odd = "mkdir d; echo x >d/f; echo y >g; chmod 0 d/f d g; mkfifo p; ln -s /etc/passwd l"
        self.start_with_script(f"echo walls >shed; git init -q inner; {odd}; rm -f .git/HEAD")
        self.ask()
        self.await_runs()
        self.assertEqual(self.forge.git.files("troupe/issue-1")["shed"], "walls")


class Merging(ForgeJobs):
    def merge(self, number):
        def mergeable():
            return self.forge.api("GET", f"pulls/{number}")["mergeable"]

        until(mergeable, "Gitea to check the pull request")
        order = {"Do": "merge", "delete_branch_after_merge": True}
        self.forge.api("POST", f"pulls/{number}/merge", order)

    def test_work_on_a_branch_that_was_merged_and_deleted_meanwhile_gets_a_pull_request(self):
        self.start_with_script("test -e shed && { note more; await merged; }; echo x >>shed")
        issue = self.ask()
        self.await_runs()
        self.ask(issue)
        self.board.await_notes("more")
        self.merge(2)
        self.board.open("merged")
        changes = self.await_runs(2)[1]["changes"]
        self.assert_has(changes, state="published")
        self.assert_has(vars(self.forge.pulls()[1]), branch=changes["branch"], base="main")
        self.assertIn("was deleted", self.status_comments(issue)[1])

        self.ask(issue)
        self.await_runs(3)
        self.assertEqual(len(self.forge.pulls()), 2)
        self.assertEqual(self.forge.git.files(changes["branch"])["shed"], "x\nx\nx")

    def test_work_on_a_pull_request_whose_branch_is_gone_goes_to_its_base(self):
        self.start_with_script(WORK)
        self.forge.webhook_url, url = None, self.forge.webhook_url
        self.forge.push("release", {"version": "1\n"})
        pull = self.forge.open_pull("feature", {"shed": "walls\n"})
        self.forge.api("PATCH", f"pulls/{pull.number}", {"base": "release"})
        self.forge.webhook_url = url
        self.ask(pull)
        self.board.await_notes("start")
        self.merge(pull.number)
        self.board.open("done")
        branch = self.await_runs()[0]["changes"]["branch"]
        self.assert_has(vars(self.forge.pulls()[-1]), branch=branch, base="release")

    def test_a_merge_closes_no_issue_that_the_agent_named(self):
        self.start_with_script("echo walls >shed; report 'Closes #1'")
        self.forge.open_issue("Another matter")
        issue = self.ask()
        self.await_runs()
        self.merge(3)

        def state(number):
            return self.forge.api("GET", f"issues/{number}")["state"]

        until(lambda: state(issue.number) == "closed", "the job's issue to close")
        self.assertEqual(state(1), "open")


class Lifetime(ForgeJobs):
    def checkouts(self):
        return list((self.troupe.state / "checkouts").iterdir())

    def test_a_cancelled_run_says_so_and_its_retry_starts_afresh_in_the_same_comment(self):
        self.start_with_script('echo "$PF_TASK_ID" >>shed; note start; await done')
        issue = self.ask()
        (run,) = self.board.await_notes("start")
        self.ask(issue)
        waiting = [d["run"] for d in self.decided() if d["run"]][-1]
        for each in (waiting, run):
            self.troupe.call("cancel", each)
        self.await_runs(2)
        for comment in self.status_comments(issue):
            self.assertIn("**Stopped:**", comment)
        self.assertEqual(list(self.forge.git.branches()), ["main"])

        self.board.open("done")
        self.troupe.call("retry", run)
        self.await_runs(2)
        self.assertEqual(self.forge.git.files("troupe/issue-1")["shed"], run)
        retried, _cancelled = self.status_comments(issue)
        self.assertIn("**Done.**", retried)
        until(lambda: not self.checkouts(), "the checkout to be freed")

    def test_retention_takes_a_kept_checkout_and_the_event_stays_a_duplicate(self):
        self.start_with_script("echo x >shed; exit 3", run={"attempts": 1})
        self.ask()
        self.await_runs()
        (fired,) = (d["id"] for d in self.decided() if d["run"])
        self.assertEqual(len(self.checkouts()), 1)
        self.troupe.stop_node()
        self.troupe.start_node(retention="1s")
        until(lambda: not self.checkouts() and not self.troupe.runs(), "a sweep")
        self.troupe.stop_node()
        self.troupe.start_node(retention="1d")
        self.forge.deliver(next(d for d in self.forge.deliveries if d.id == fired))
        self.assert_has(self.decided()[-1], id=fired, reason="duplicate")


class Families(ForgeJobs):
    def start_family(self, child):
        script = f"""case $(jq -r '.role // "root"' "$TROUPE_EVENT_PATH") in
          root) echo walls >shed; {request("next")}{declare("major-change")};;
          child) jq -r .origin.comment.body "$TROUPE_EVENT_PATH" >sign; {child};;
          pass) report '{{"blockers": ["No roof"]}}'
            ! test -e roof || report '{{"blockers": []}}';;
          repair) echo tiles >roof;;
        esac"""
        flow = {".agents/skills/next/SKILL.md": "---\nai-trigger: allow\n---\nGo on.\n"}
        loop = {"repairs": 1, "rules": [{"on": "major-change", "run": ["review"]}]}
        self.start_with_script(script, files=flow, run={"attempts": 1}, loop=loop)
        return self.ask()

    def test_a_child_and_a_repair_are_published_with_their_root_at_once(self):
        issue = self.start_family("git add -A; git commit -qm 'Add a sign'")
        (record,) = self.await_runs()
        self.assert_has(record["loop"], state="passed")
        (pull,), (comment,) = self.forge.pulls(), self.status_comments(issue)
        self.assert_has(self.forge.git.files(pull.branch), shed="walls", sign=PHRASE, roof="tiles")
        self.assertIn("**Review:** passed after 1 round", comment)

    def test_a_child_that_fails_keeps_the_roots_work_for_a_person(self):
        issue = self.start_family("exit 3")
        (record,) = self.await_runs()
        self.assertIn("**Not finished:**", self.status_comments(issue)[0])
        self.assertEqual(self.forge.pulls(), [])
        self.troupe.call("apply", record["id"])
        self.assertEqual(self.forge.git.files("troupe/issue-1")["shed"], "walls")


class WithoutASandbox(Forges, ModelTest):
    def test_completed_work_is_published(self):
        self.start_with_script("echo walls >shed")
        self.ask()
        self.assert_has(self.await_runs()[0]["changes"], state="published", files=["shed"])
        self.assertEqual(self.forge.git.files("troupe/issue-1")["shed"], "walls")

    def test_kept_work_can_be_published_by_hand(self):
        self.start_with_script("echo walls >shed; exit 3", run={"attempts": 1})
        issue = self.ask()
        (record,) = self.await_runs()
        self.assertIn(f"`troupe apply {record['id']}`", self.status_comments(issue)[0])
        self.troupe.call("apply", record["id"])
        self.assertEqual(self.forge.git.files("troupe/issue-1")["shed"], "walls")

    def test_a_checkout_that_git_cannot_read_is_reported_and_frees_the_issue(self):
        self.start_with_script("echo walls >shed; rm -rf .git/objects")
        issue = self.ask()
        (record,) = self.await_runs()
        self.assert_has(record["changes"], state="kept")
        (comment,) = self.status_comments(issue)
        self.assertIn("Publishing failed", comment)
        self.assertNotIn("so there is no branch", comment)
        self.troupe.stop_node()
        self.assertTrue((self.troupe.state / "checkouts" / record["id"] / "work/shed").exists())
