"""Makes repositories and packages to work on."""

from harness.forges.git import BareRepository
from harness.forges.scripted_jobs import FILES
from harness.repository import git


def generate(folder, count, more=None):
    """Makes a repository of files of about a kilobyte, 50 to a folder."""
    files = FILES | {".gitignore": "node_modules/\n"} | (more or {})
    for number in range(count):
        lines = (f"int value_{number}_{line} = {number * line % 9973};\n" for line in range(40))
        files[f"src/{number // 2500}/{number // 50}/file{number}.c"] = "".join(lines)
    repository = BareRepository.create(folder, files)
    git(folder, "repack", "-adq")
    return repository


def source_files(count):
    """Returns files of about 4 kB, which is the mean in a real node_modules."""
    lines = "".join(f"export const value{line} = {line * 7919 % 9973};\n" for line in range(140))
    return {f"file{number}.js": f"// {number}\n{lines}" for number in range(count)}
