"""Nothing that one job leaves behind reaches the next job's workspace."""

from harness.case import AsUser
from harness.folder_jobs import FolderJobs
from harness.forges.scripted_jobs import ScriptedJobs

FILES = {".gitignore": "*.log\nbuild/\n", "tool.sh": "#!/bin/sh\n"}
FILES |= {name: f"The file {name}\n" for name in ("forged", "same", "mode", "marked", "linked")}
FILES |= {name: f"The file {name}\n" for name in ("twin", "src/main.c", "docs/guide", "old/file")}

# This script prints all that a job can learn about its files and its repository, apart from times.
DESCRIBE = """
import os, stat, subprocess

for folder, folders, files in os.walk("."):
    folders[:] = sorted(set(folders) - {".git"})
    for path in [folder, *(os.path.join(folder, name) for name in sorted(files))]:
        status = os.lstat(path)
        marks = [n for n in os.listxattr(path, follow_symlinks=False) if n.startswith("user.")]
        print(path, stat.filemode(status.st_mode), marks)
        if stat.S_ISREG(status.st_mode):
            print("   ", status.st_nlink, open(path, "rb").read())
    print("   ", folders)
for command in (
    "git status --porcelain --ignored; git ls-files -v; git stash list; git tag",
    "git for-each-ref | grep leftover; git config --list | grep leftover",
    "git log --all --reflog --format=%s | grep leftover",
    "git cat-file --batch-all-objects --batch | grep -a leftover",
    "grep -rls leftover .git/; find .git/ -name '*leftover*'",
):
    print(subprocess.run(command, shell=True, stdout=subprocess.PIPE, text=True).stdout)
"""

# Each line leaves something that `git status` or `git clean` would overlook.
LITTER = """
git config leftover.key value
mkdir -p .git/hooks .git/info
echo leftover | tee .git/leftover .git/hooks/post-checkout .git/info/exclude
echo litter >untracked
git update-index --assume-unchanged forged
cp -p forged /tmp/forged; echo 'THE FILE FORGED' 1<>forged; touch -r /tmp/forged forged
mkdir -p build/deep empty/folder; echo leftover | tee build/deep/file src/debug.log
chmod 600 mode; chmod 777 tool.sh; chmod 1700 docs; chmod g+s src
/usr/bin/python3 -c 'import os
for path in ("marked", "src", "."): os.setxattr(path, "user.leftover", b"1")' || true
ln linked build/hard-link; ln -f same twin
mv old build/old; ln -s build/old old
mkfifo src/pipe; git init -q src/inner
mkdir -p build/shut/in; chmod 0 build/shut
note littered
"""

# Only a job that fails leaves these, since the commits of one that completes arrive by right.
HISTORY = """
echo leftover >stashed; git add stashed; git stash
git commit --allow-empty -m leftover; git tag leftover; git branch leftover-branch
"""


class Leftovers:
    """Mix this into a test that has `work`, `begin` and `seen`."""

    def describe(self):
        (self.board.folder / "describe.py").write_text(DESCRIBE)
        self.work('/usr/bin/python3 "$board/describe.py" >"$board/seen"')
        return self.seen()

    def assert_next_job_starts_clean(self, litter):
        clean = self.describe()
        self.assertIn("The file forged", clean)
        for count, script in enumerate([f"{HISTORY}{litter}\nexit 1", litter], 1):
            record = self.troupe.await_end(self.begin(script))
            self.assertEqual(len(self.board.runs("littered")), count, record)
            self.take_back(record)
            self.assertEqual(self.describe(), clean, f"after a job that {record['state']}")


class LeftoversInAFolder(Leftovers, FolderJobs):
    def take_back(self, record):
        if record["changes"]["state"] == "applied":
            self.troupe.call("undo", record["id"])

    def test_the_next_job_starts_clean(self):
        self.start(FILES)
        self.write({"build/cache": "The user's own\n"})
        spoil = "echo leftover >>build/cache; chmod 600 build/cache"
        self.assert_next_job_starts_clean(LITTER + spoil)

    def test_an_edit_with_a_forged_size_and_time_is_still_a_change(self):
        self.start(FILES)
        forge = "cp -p same /tmp; echo 'THE FILE SAME' 1<>same; touch -r /tmp/same same"
        self.assert_has(self.work(forge), state="applied", files=["same"])
        self.assertEqual(self.read("same"), "THE FILE SAME\n")


class LeftoversOnAForge(Leftovers, ScriptedJobs):
    def take_back(self, record):
        """The next job is on a new issue, so it starts from main whatever was published."""

    def test_the_next_job_starts_clean(self):
        self.start(FILES)
        self.assert_next_job_starts_clean(LITTER)


class LeftoversInAFolderAsUser(AsUser, LeftoversInAFolder):
    pass


class LeftoversOnAForgeAsUser(AsUser, LeftoversOnAForge):
    pass
