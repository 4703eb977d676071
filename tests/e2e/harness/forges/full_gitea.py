"""A real Gitea with LFS, further repositories and signing keys."""

import base64
import hashlib
import sqlite3
import subprocess
from contextlib import closing

from harness.forges.base import OWNER
from harness.forges.git import ENVIRONMENT, BareRepository
from harness.forges.gitea import BOT, Gitea


def lfs_id(text):
    return hashlib.sha256(text.encode()).hexdigest()


def lfs_pointer(text):
    version = "version https://git-lfs.github.com/spec/v1"
    return f"{version}\noid sha256:{lfs_id(text)}\nsize {len(text.encode())}\n"


class FullGitea(Gitea):
    def server_settings(self):
        """Gitea builds the addresses of LFS objects from ROOT_URL, so it must lead there."""
        return {"ROOT_URL": f"{self.server.url}/", "LFS_START_SERVER": "true"}

    def push_from(self, folder, *refs, name="garden", by=OWNER):
        command = ["git", "-C", folder, "push", self.push_url(name, by), *refs]
        push = subprocess.run(command, env=ENVIRONMENT, capture_output=True, check=False)
        assert push.returncode == 0, push.stderr

    def add_repository(self, name, files, by=OWNER, private=True, readers=()):
        """Troupe's account is an administrator of it. Returns its commit."""
        self.api("POST", "/user/repos", {"name": name, "private": private}, by)
        for user, right in {BOT: "admin", **dict.fromkeys(readers, "read")}.items():
            self.api("PUT", f"/repos/{by}/{name}/collaborators/{user}", {"permission": right}, by)
        source = BareRepository.create(self.folder / f"{by}-{name}", files)
        self.push_from(source.folder, "main", name=name, by=by)
        return source.branches()["main"]

    def _lfs(self, method, target, body=None):
        login = base64.b64encode(f"{OWNER}:{self._tokens[OWNER]}".encode()).decode()
        headers = {"Authorization": f"Basic {login}"}
        path = f"/{self.repository}.git/info/lfs/objects/{target}"
        answer = self._send(method, path, body, headers)
        assert answer.status == 200, f"{method} {path}: {answer}"
        return answer.body.decode()

    def upload_to_lfs(self, text):
        self._lfs("PUT", f"{lfs_id(text)}/{len(text.encode())}", text.encode())

    def download_from_lfs(self, object_id):
        return self._lfs("GET", object_id)

    def add_signing_key(self, user, file):
        """Makes an SSH key and gives it to the user. Gitea trusts only a key that was verified in
        its web form, for which there is no API, so the key goes straight into the database."""

        def keygen(*args):
            return subprocess.check_output(["ssh-keygen", *args], env=ENVIRONMENT, text=True)

        keygen("-q", "-t", "ed25519", "-N", "", "-C", user, "-f", file)
        public, fingerprint = keygen("-y", "-f", file).strip(), keygen("-l", "-f", file).split()[1]
        with closing(sqlite3.connect(self.folder / "data/gitea.db")) as database, database:
            database.execute(
                "INSERT INTO public_key (owner_id, name, fingerprint, content, verified)"
                " SELECT id, 'signing', ?, ?, 1 FROM user WHERE name = ?",
                (fingerprint, public, user),
            )
