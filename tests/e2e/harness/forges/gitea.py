"""A real Gitea. Troupe reaches it through the Forge's server, and its webhooks pass through a
relay, so that a test can take it down and can send a delivery again."""

import configparser
import http.client
import json
import os
import subprocess
import unittest
from contextlib import closing
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import urlencode

from harness import namespaces, users
from harness.forges.base import OWNER, STRANGER, Comment, Delivery, Issue, Pull, Remark, Subject
from harness.forges.git import ENVIRONMENT, BareRepository
from harness.forges.server import Response, Server
from harness.forges.signed import SigningForge
from harness.ports import free_port
from harness.repository import git
from harness.waiting import TIMEOUT, until

BOT = "troupe"
HOP_HEADERS = {"connection", "content-length", "transfer-encoding", "host", "date", "server"}
EVENTS = [
    *["issues", "issue_label", "issue_comment", "issue_assign", "push", "status"],
    *["pull_request_review", "workflow_job"],
    *["pull_request", "pull_request_label", "pull_request_comment", "pull_request_sync"],
]


def end_to_end(headers):
    return {name: value for name, value in headers.items() if name.lower() not in HOP_HEADERS}


def as_pull(pull):
    """Takes the branch from the head's label, which outlives the branch."""
    branches = pull["head"]["label"], pull["base"]["ref"]
    fate = "merged" if pull["merged"] else pull["state"]
    return Pull(pull["number"], pull["title"], pull["body"], *branches, pull["draft"], fate)


@users.original_rights()
def read_installation():
    """Returns the program, and the prepared files by their paths from the installation."""
    folder = Path(os.environ.get("TROUPE_TEST_GITEA") or "/nowhere")
    if not (folder / "gitea").exists():
        raise unittest.SkipTest("Gitea is not installed; scripts/test does that with micromamba")
    files = [folder / "app.ini", *folder.glob("*.token"), *folder.glob("data/gitea.db*")]
    return (folder / "gitea").resolve(), {f.relative_to(folder): f.read_bytes() for f in files}


class Gitea(SigningForge):
    kind, repository = "forgejo", f"{OWNER}/garden"
    opened, pushed = "opened", "synchronized"
    page_size = 50  # Of the timeline. Comments come all at once.
    can_resolve = False  # That came with Gitea 1.26.
    has_ci_logs = False  # Only its own Actions have logs, and those need a runner.
    has_actions = False
    has_webhook = True
    tells_edits = False

    def __init__(self, folder):
        program, prepared = read_installation()
        super().__init__(folder)
        self._tokens = {
            file.stem: content.decode().strip()
            for file, content in prepared.items()
            if file.suffix == ".token"
        }
        self.token = self._tokens[BOT]
        self._relay = Server(self._pass_on, self.complaints)
        self._answered = []  # The payloads that have been passed on.
        self._labels = {}
        self._sources = {}  # What the owner and the stranger push from.
        self._address = f"127.0.0.1:{free_port()}"
        self._mount = None
        (self.folder / "data").mkdir(parents=True)
        for file, content in prepared.items():
            if file.suffix != ".token":
                (self.folder / file).write_bytes(content)
        self._start(self._within_reach(program))

    def _within_reach(self, program):
        """An ordinary user may be shut out of the folder that the program is installed in."""
        if os.access(program, os.X_OK):
            return program
        self._mount = self.folder / "bin"
        self._mount.mkdir()
        namespaces.bind_read_only(program.parent, self._mount)
        return self._mount / program.name

    def server_settings(self):
        """Troupe must not rely on Gitea's idea of its own address, which a proxy can make wrong."""
        return {"ROOT_URL": "https://gitea.example.org/"}

    def sections(self):
        """Returns more settings, by their sections."""
        return {}

    def _start(self, program):
        settings = configparser.RawConfigParser()
        settings.optionxform = str
        settings.read_string("[DEFAULT]\n" + (self.folder / "app.ini").read_text())
        settings["DEFAULT"].pop("WORK_PATH", None)
        settings["server"]["HTTP_PORT"] = self._address.partition(":")[2]
        settings["server"].update(self.server_settings())
        settings["migrations"] = {"ALLOW_LOCALNETWORKS": "true"}  # It mirrors its own repositories.
        settings["actions"]["ENABLED"] = str(self.has_actions)
        settings.read_dict(self.sections())
        with (self.folder / "app.ini").open("w") as file:
            settings.write(file)
        log = self.folder / "gitea.log"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [program, "web", "-w", self.folder, "-c", self.folder / "app.ini"],
                cwd=self.folder,
                env={"PATH": "/usr/bin:/bin", "HOME": str(self.folder)},
                stdout=output,
                stderr=output,
            )

        def answers():
            assert self._process.poll() is None, log.read_text()
            try:
                return self._send("GET", "/api/healthz", None, {}).status == 200
            except ConnectionError:
                return False

        until(answers, "Gitea to answer")

    def close(self):
        self._process.kill()
        self._process.wait()
        if self._mount:
            namespaces.unmount(self._mount)
        self._relay.close()
        super().close()

    def _send(self, method, target, body, headers):
        with closing(http.client.HTTPConnection(self._address, timeout=TIMEOUT)) as connection:
            connection.request(method, target, body, headers)
            answer = connection.getresponse()
            return Response(answer.status, answer.read(), end_to_end(answer.headers))

    def _headers(self, by):
        return {"Authorization": f"token {self._tokens[by]}", "Content-Type": "application/json"}

    def api(self, method, path, body=None, by=OWNER):
        """A path that does not begin with a slash is the repository's."""
        path = path if path.startswith("/") else f"/repos/{self.repository}/{path}"
        answer = self._send(method, f"/api/v1{path}", body and json.dumps(body), self._headers(by))
        assert answer.status < 300, f"{method} {path}: {answer}"
        return json.loads(answer.body or "null")

    def _pass_on(self, request):
        name = request.headers["X-GitHub-Delivery"]
        status = self.deliver(Delivery(name, end_to_end(request.headers), request.body))
        self._answered.append(json.loads(request.body))
        return Response(status or 502)

    def _act(self, action, by, deed):
        """Does the deed, and waits for its webhook."""
        if not self.has_webhook:
            return deed()
        seen, wanted = len(self._answered), (action, by)
        result = deed()
        until(
            lambda: (
                wanted
                in [
                    (p.get("action", p.get("state")), p["sender"]["login"])
                    for p in self._answered[seen:]
                ]
            ),
            f"Gitea to send '{action}'",
        )
        return result

    def _label_id(self, name, **keys):
        if name not in self._labels:
            label = self.api("POST", "labels", {"name": name, "color": "#00aabb", **keys})
            self._labels[name] = label["id"]
        return self._labels[name]

    @property
    def name(self):
        return self.repository.partition("/")[2]

    def push_url(self, name=None, by=OWNER):
        """The address of one of that person's repositories, with their token."""
        return f"http://{by}:{self._tokens[by]}@{self._address}/{by}/{name or self.name}.git"

    def _upload(self, branch, by):
        url = self.push_url(by=by)
        command = ["git", "-C", self._sources[by].folder, "push", url, f"refs/heads/{branch}"]
        push = subprocess.run(command, env=ENVIRONMENT, capture_output=True, check=False)
        assert push.returncode == 0, push.stderr  # Gitea is talkative even with --quiet.

    def _commit(self, branch, files, by):
        source = self._sources[by]
        if by == OWNER:  # Troupe may have pushed.
            git(source.folder, "fetch", "--quiet", self.git.folder, "+refs/heads/*:refs/heads/*")
        commit = source.commit(f"refs/heads/{branch}", files)
        self._upload(branch, by)
        return commit

    def _fork(self):
        self.api("POST", "forks", {"name": self.name}, by=STRANGER)
        clone = self.folder / "sources" / STRANGER / self.name
        git(self.folder, "clone", "--quiet", "--bare", self.git.folder, clone)
        self._sources[STRANGER] = BareRepository(clone)

    def use_token(self, name):
        """One of those that scripts/lib/gitea.sh has made."""
        self.token = self._tokens[name]

    def grant(self, user, permission):
        self.api("PUT", f"collaborators/{user}", {"permission": permission})

    def create_repository(self, files):
        self.import_repository(
            BareRepository.create(self.folder / "sources" / OWNER / self.name, files)
        )

    def create_sibling(self, name, files=None, kind=None):
        sibling = self._seen_from(name)
        sibling._labels, sibling._sources = {}, {}
        if kind in (None, "archived"):
            sibling.create_repository(files or {"README": f"{name}\n"})
        elif kind == "empty":
            self.api("POST", "/user/repos", {"name": name, "private": True})
        else:
            self._copy_from_stranger(name, kind)
        sibling.grant(BOT, "admin")
        if kind == "archived":
            self.api("PATCH", f"/repos/{sibling.repository}", {"archived": True})
        return sibling

    def _copy_from_stranger(self, name, kind):
        origin = f"{STRANGER}/origin-of-{name}"
        self.api("POST", "/user/repos", {"name": f"origin-of-{name}", "auto_init": True}, STRANGER)
        if kind == "fork":
            self.api("POST", f"/repos/{origin}/forks", {"name": name})
            return
        assert kind == "mirror", kind
        order = {"clone_addr": f"http://{self._address}/{origin}.git", "repo_name": name}
        self.api("POST", "/repos/migrate", order | {"mirror": True})

    def import_repository(self, source):
        """Creates the repository from the main branch of a BareRepository."""
        self.api("POST", "/user/repos", {"name": self.name, "private": True})
        self.grant(BOT, "admin")
        self.grant(STRANGER, "read")
        self._sources[OWNER] = source
        self._upload("main", OWNER)
        # Gitea takes note of a first push a moment later, and until then has no pull requests.
        until(lambda: not self.api("GET", f"/repos/{self.repository}")["empty"], "Gitea to see it")
        config = {"url": self._relay.url, "content_type": "json", "secret": self.secret}
        hook = {"type": "gitea", "active": True, "events": EVENTS, "config": config}
        if self.has_webhook:
            self.api("POST", "hooks", hook)

    def protect_branches(self, prefix):
        self.api("POST", "branch_protections", {"rule_name": f"{prefix}*"})

    def switch_webhook_off(self):
        """Troupe knows its webhook by the address, which is otherwise the relay's."""
        (hook,) = self.api("GET", "hooks")
        config = hook["config"] | {"url": self.webhook_url}
        self.api("PATCH", f"hooks/{hook['id']}", {"active": False, "config": config})

    def open_issue(self, title, body="", labels=(), by=OWNER):
        order = {"title": title, "body": body, "labels": [self._label_id(name) for name in labels]}

        def deed():
            # The API drops a reader's labels, which a template in the web form would apply. So
            # the stranger may write for that moment, and Troupe hears of it only afterwards.
            if by == OWNER or not labels:
                return self.api("POST", "issues", order, by)
            with self.lock:
                self.grant(by, "write")
                issue = self.api("POST", "issues", order, by)
                self.grant(by, "read")
                return issue

        return Subject("issue", self._act("opened", by, deed)["number"])

    def label(self, subject, label, by=OWNER):
        path, order = f"issues/{subject.number}/labels", {"labels": [self._label_id(label)]}
        self._act("label_updated", by, lambda: self.api("POST", path, order, by))

    def replace_labels(self, subject, labels):
        path = f"issues/{subject.number}/labels"
        order = {"labels": [self._label_id(name) for name in labels]}
        self._act("label_updated", OWNER, lambda: self.api("PUT", path, order))

    def clear_labels(self, subject):
        path = f"issues/{subject.number}/labels"
        self._act("label_cleared", OWNER, lambda: self.api("DELETE", path))

    def unlabel(self, subject, label, by=OWNER):
        path = f"issues/{subject.number}/labels/{self._label_id(label)}"
        self._act("label_updated", by, lambda: self.api("DELETE", path, by=by))

    def comment(self, subject, text, by=OWNER):
        path = f"issues/{subject.number}/comments"
        return str(
            self._act("created", by, lambda: self.api("POST", path, {"body": text}, by))["id"]
        )

    def edit_comment(self, subject, comment, text):
        path = f"issues/comments/{comment}"
        self._act("edited", OWNER, lambda: self.api("PATCH", path, {"body": text}))

    def edit_text(self, subject, body, by=OWNER):
        self.api("PATCH", f"issues/{subject.number}", {"body": body}, by)

    def fill_thread(self, subject, texts):
        for text in texts:
            self.api("POST", f"issues/{subject.number}/comments", {"body": text})

    def open_pull(self, branch, files, title="A change", body="", fork=False):
        by = STRANGER if fork else OWNER
        if by not in self._sources:
            self._fork()
        self._commit(branch, files, by)
        order = {"title": title, "body": body, "head": f"{by}:{branch}", "base": "main"}
        pull = self._act("opened", by, lambda: self.api("POST", "pulls", order, by))
        return Subject("pull_request", pull["number"])

    def open_draft(self, branch, files):
        return self.open_pull(branch, files, title="WIP: A change")

    def mark_ready(self, subject):
        path = f"pulls/{subject.number}"
        self._act("edited", OWNER, lambda: self.api("PATCH", path, {"title": "A change"}))

    def review_lines(self, subject, summary, remarks, by=OWNER):
        comments = [{"path": path, "new_position": n, "body": text} for path, n, text in remarks]
        order = {"event": "COMMENT", "body": summary, "comments": comments}
        path = f"pulls/{subject.number}/reviews"
        self._act("reviewed", by, lambda: self.api("POST", path, order, by))

    def set_password(self, user, password):
        command = [self._process.args[0], "-w", self.folder, "-c", self.folder / "app.ini"]
        command += ["admin", "user", "change-password", "-u", user, "-p", password]
        command += ["--must-change-password=false"]
        env = ENVIRONMENT | {"HOME": str(self.folder)}
        subprocess.run(command, env=env, capture_output=True, check=True)

    def reply_in_browser(self, subject, path, line, text):
        """The owner answers a remark of the first review, for which the API has no call."""
        password, cookies = "dummy-Password-1", SimpleCookie()
        self.set_password(OWNER, password)

        def browse(page, **form):
            headers = {
                "Cookie": "; ".join(f"{name}={it.value}" for name, it in cookies.items()),
                "Content-Type": "application/x-www-form-urlencoded",
            }
            body = urlencode(form | {"_csrf": cookies["_csrf"].value}) if form else None
            with closing(http.client.HTTPConnection(self._address, timeout=TIMEOUT)) as connection:
                connection.request("POST" if form else "GET", page, body, headers)
                answer = connection.getresponse()
                assert answer.status < 400, f"{page}: {answer.status}"
                for cookie in answer.headers.get_all("Set-Cookie", []):
                    cookies.load(cookie)

        browse("/user/login")
        browse("/user/login", user_name=OWNER, password=password)
        browse("/")
        review = self._reviews(subject)[0]
        place = {"path": path, "line": line, "side": "proposed", "origin": "timeline"}
        browse(
            f"/{self.repository}/pulls/{subject.number}/files/reviews/comments",
            content=text,
            reply=review["id"],
            single_review="true",
            latest_commit_id=review["commit_id"],
            **place,
        )

    def report_ci(self, commit, name, state, log=""):
        order = {"context": name, "state": state, "description": log[-100:]}
        self._act(state, OWNER, lambda: self.api("POST", f"statuses/{commit}", order))

    def define_labels(self, *names, **keys):
        for name in names:
            self._label_id(name, **keys)

    def assign(self, subject):
        path = f"issues/{subject.number}"
        self._act("assigned", OWNER, lambda: self.api("PATCH", path, {"assignees": [OWNER]}))

    def close_issue(self, subject):
        path = f"issues/{subject.number}"
        self._act("closed", OWNER, lambda: self.api("PATCH", path, {"state": "closed"}))

    def attach(self, subject, content):
        part = b'--b\r\nContent-Disposition: form-data; name="attachment"; filename="shot.png"'
        headers = self._headers(OWNER) | {"Content-Type": "multipart/form-data; boundary=b"}
        path = f"/api/v1/repos/{self.repository}/issues/{subject.number}/assets"
        made = self._send("POST", path, part + b"\r\n\r\n" + content + b"\r\n--b--", headers)
        self.comment(subject, f"![shot](/attachments/{json.loads(made.body)['uuid']})")

    def push(self, branch, files, fork=False):
        by = STRANGER if fork else OWNER
        if not fork and branch not in [it.branch for it in self.pulls() if it.fate == "open"]:
            return self._commit(branch, files, by)
        return self._act("synchronized", by, lambda: self._commit(branch, files, by))

    def review(self, subject, state, text, by=OWNER):
        event = {"approved": "APPROVED", "changes_requested": "REQUEST_CHANGES"}.get(
            state, "COMMENT"
        )
        self.api("POST", f"pulls/{subject.number}/reviews", {"event": event, "body": text}, by)

    def merge_pull(self, subject, delete_branch=False):
        path = f"/api/v1/repos/{self.repository}/pulls/{subject.number}/merge"
        order = json.dumps({"Do": "merge", "delete_branch_after_merge": delete_branch})

        def is_merged():
            answer = self._send("POST", path, order, self._headers(OWNER))
            # Gitea checks for conflicts in the background, and until then asks to try again.
            assert answer.status == 200 or b"try again later" in answer.body, answer
            return answer.status == 200

        self._act("closed", OWNER, lambda: until(is_merged, "Gitea to merge"))

    def close_pull(self, subject):
        path = f"pulls/{subject.number}"
        self._act("closed", OWNER, lambda: self.api("PATCH", path, {"state": "closed"}))

    def comments(self, subject):
        comments = self.api("GET", f"issues/{subject.number}/comments")
        return [Comment(str(c["id"]), c["body"], c["user"]["login"] == BOT) for c in comments]

    def _reviews(self, subject):
        return self.api("GET", f"pulls/{subject.number}/reviews?limit=50")

    def remarks(self, subject):
        path = f"pulls/{subject.number}/reviews"
        found = [
            remark
            for review in self._reviews(subject)
            for remark in self.api("GET", f"{path}/{review['id']}/comments")
        ]
        return [
            Remark(it["path"], it["position"], it["body"], it["user"]["login"] == BOT)
            for it in sorted(found, key=lambda it: it["id"])
        ]

    def summaries(self, subject):
        own = [it for it in self._reviews(subject) if it["user"]["login"] == BOT]
        return [review["body"] for review in own if review["body"]]

    def statuses(self, commit):
        latest = self.api("GET", f"commits/{commit}/status")["statuses"] or []
        return {it["context"]: it["status"].replace("error", "failure") for it in latest}

    def issues(self):
        listed = self.api("GET", "issues?type=issues&state=all&limit=50")
        return [
            Issue(
                it["number"],
                it["title"],
                it["body"],
                frozenset(label["name"] for label in it["labels"]),
                it["state"] == "open",
            )
            for it in sorted(listed, key=lambda it: it["number"])
        ]

    def pulls(self):
        return sorted(map(as_pull, self.api("GET", "pulls?state=all")), key=lambda it: it.number)

    @property
    def git(self):
        return BareRepository(self.folder / f"data/gitea-repositories/{self.repository}.git")

    def answer(self, request):
        target = f"{request.path}?{request.query_text}"
        return self._send(request.method, target, request.body, end_to_end(request.headers))

    def rate_limit_response(self, seconds):
        """Gitea has no limit of its own. This is a proxy's."""
        return Response(429, b"Too Many Requests", {"Retry-After": seconds})
