"""A forge's repository, served by git itself."""

import subprocess
from dataclasses import dataclass

from harness.forges.server import GIT_PATHS, Response
from harness.repository import git

ENVIRONMENT = {"PATH": "/usr/bin:/bin"}


def packet(content):
    return b"%04x" % (len(content) + 4) + content


@dataclass
class Push:
    """The one ref that a request of git's wants to move, and the objects that come with it."""

    commit: str
    ref: str
    pack: bytes

    @classmethod
    def of(cls, request):
        """Returns None for any other request, such as the empty one before a large push."""
        if not request.path.endswith("/git-receive-pack") or request.body == b"0000":
            return None
        size = int(request.body[:4], 16)
        _, commit, ref = request.body[4:size].partition(b"\0")[0].decode().split()
        return cls(commit, ref, request.body[size + 4 :])

    def refusal(self, reason, explanation=""):
        """git shows the reason after "[remote rejected]", and the explanation after "remote:"."""
        report = packet(b"unpack ok\n") + packet(f"ng {self.ref} {reason}\n".encode()) + b"0000"
        said = packet(b"\2" + f"{explanation}\n".encode()) if explanation else b""
        body = said + packet(b"\1" + report) + b"0000"
        return Response(200, body, {"Content-Type": "application/x-git-receive-pack-result"})


class BareRepository:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def create(cls, folder, files):
        """With None for `files`, the repository is empty."""
        folder.mkdir(parents=True)
        git(folder, "init", "--quiet", "--bare", "--initial-branch", "main")
        repository = cls(folder)
        if files is not None:
            repository.commit("refs/heads/main", files, start=None)
        return repository

    def commit(self, ref, files, start="refs/heads/main"):
        """Adds a commit to the ref, or to `start` if the ref is new. Returns the commit's id.
        A text that begins with #! makes a program. A fork's commits need only their pull's ref."""
        parent = self.refs().get(ref) or self.refs().get(start)
        script = f"commit {ref}\ncommitter A User <user@example.org> now\ndata 6\nChange\n"
        script += f"from {parent}\n" if parent else ""
        for path, text in files.items():
            mode = 755 if text.startswith("#!") else 644
            script += f"M {mode} inline {path}\ndata {len(text.encode())}\n{text}\n"
        command = ["git", "-C", self.folder, "fast-import", "--quiet", "--date-format=now"]
        subprocess.run(command, input=script.encode(), env=ENVIRONMENT, check=True)
        return self.refs()[ref]

    def merge(self, commit, branch):
        """Adds a merge commit to the branch. A conflict fails."""
        tree = git(self.folder, "merge-tree", "--write-tree", branch, commit)
        merged = git(self.folder, "commit-tree", "-p", branch, "-p", commit, "-m", "Merge", tree)
        self.set_ref(f"refs/heads/{branch}", merged)

    def unpack(self, push):
        """Takes the push's objects, so that a rule can look at them. No ref moves."""
        command = ["git", "-C", self.folder, "unpack-objects", "-q"]
        subprocess.run(command, input=push.pack, env=ENVIRONMENT, check=True)

    def delete_branch(self, branch):
        git(self.folder, "update-ref", "-d", f"refs/heads/{branch}")

    def set_ref(self, ref, commit):
        git(self.folder, "update-ref", ref, commit)

    def refs(self):
        lines = git(self.folder, "for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        return dict(line.split() for line in lines)

    def branches(self):
        """Each one's commit, by its name."""
        heads = "refs/heads/"
        return {r.removeprefix(heads): c for r, c in self.refs().items() if r.startswith(heads)}

    def files(self, revision):
        """Each text, without its last newlines, by its path."""
        paths = git(self.folder, "ls-tree", "-r", "-z", "--name-only", revision).split("\0")[:-1]
        return {path: git(self.folder, "show", f"{revision}:{path}") for path in paths}

    def serve(self, request, authorized):
        """Answers a request of git's smart protocol. The forge says whether it had the token."""
        if not authorized:
            return Response(401, headers={"WWW-Authenticate": 'Basic realm="forge"'})
        variables = {
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "troupe",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": next(path for path in GIT_PATHS if request.path.endswith(path)),
            "QUERY_STRING": request.query_text,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "CONTENT_LENGTH": str(len(request.body)),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(
            ["git", "http-backend"],
            input=request.body,
            cwd=self.folder,  # An ordinary user may be shut out of the one that the tests began in.
            env=ENVIRONMENT | variables,
            capture_output=True,
            check=False,
        ).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return Response(int(headers.pop("Status", "200").split()[0]), body, headers)
