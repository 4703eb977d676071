"""Gives the test's process, and all it starts, a network or mounts of its own. There is no way
back, which is why every test has a process to itself."""

import errno
import fcntl
import functools
import os
import socket
import struct
import unittest
from pathlib import Path

from harness import libc, users

CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWNET = 0x20000, 0x10000000, 0x40000000
MS_RDONLY, MS_REMOUNT, MS_BIND, MS_REC, MS_PRIVATE = 0x1, 0x20, 0x1000, 0x4000, 0x40000
MNT_DETACH = 2
SIOCSIFFLAGS, SIOCSIFADDR, IFF_UP = 0x8914, 0x8916, 0x1


@functools.cache  # Once is enough, and a process cannot do it after it has started a thread.
def _enter_a_user_namespace():
    user, group = os.geteuid(), os.getegid()
    libc.call("unshare", CLONE_NEWUSER)
    # Staying the same user means that the programs we start get no privileges.
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")


def _unshare(flag, what):
    try:
        if os.geteuid() != 0:
            _enter_a_user_namespace()
        libc.call("unshare", flag)
    except OSError as error:
        raise unittest.SkipTest(f"this machine allows no {what} namespace ({error})") from error


def keep_only_loopback():
    _unshare(CLONE_NEWNET, "network")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


@users.original_rights()
def add_loopback_address(address, alias=1):
    name = f"lo:{alias}".encode()
    with socket.socket() as handle:
        request = struct.pack("16sHH4s16x", name, socket.AF_INET, 0, socket.inet_aton(address))
        fcntl.ioctl(handle, SIOCSIFADDR, request)


def keep_mounts_private():
    _unshare(CLONE_NEWNS, "mount")
    libc.call("mount", "none", "/", 0, MS_REC | MS_PRIVATE, 0)


@users.original_rights()
def bind_read_only(source, target):
    bind(source, target)
    locked = os.statvfs(target).f_flag & (os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC)
    libc.call("mount", 0, target, 0, MS_REMOUNT | MS_BIND | MS_RDONLY | locked, 0)


@users.original_rights()
def bind(source, target):
    keep_mounts_private()
    libc.call("mount", source, target, 0, MS_BIND | MS_REC, 0)


@users.original_rights()
def unmount(folder):
    libc.call("umount2", folder, MNT_DETACH)


class SmallDisk:
    """Mounts a real file system of a few megabytes."""

    def __init__(self, folder, megabytes=16, inodes=256):
        folder.mkdir(exist_ok=True)
        options = f"size={megabytes}m,nr_inodes={inodes},mode=0700"
        owner = f"uid={os.geteuid()},gid={os.getegid()}"
        with users.original_rights():
            keep_mounts_private()
            libc.call("mount", "tmpfs", folder, "tmpfs", 0, f"{options},{owner}")
        self.folder = folder

    def free(self):
        room = os.statvfs(self.folder)
        return room.f_bavail * room.f_frsize

    def fill(self, leaving=0):
        with (self.folder / "ballast").open("ab", buffering=0) as ballast:
            while (excess := self.free() - leaving) > 0:
                try:
                    ballast.write(bytes(min(excess, 4 << 20)))
                except OSError as error:
                    if error.errno != errno.ENOSPC:  # Another process may take the last room first.
                        raise

    @users.original_rights()
    def grow(self, megabytes):
        room = os.statvfs(self.folder)
        size = room.f_blocks * room.f_frsize + (megabytes << 20)
        libc.call("mount", "tmpfs", self.folder, 0, MS_REMOUNT, f"size={size}")

    def use_up_inodes(self):
        for number in range(os.statvfs(self.folder).f_favail):
            (self.folder / f"ballast-{number}").touch()

    def make_room(self):
        for ballast in self.folder.glob("ballast*"):
            ballast.unlink()

    def set_read_only(self, read_only):
        libc.call("mount", "tmpfs", self.folder, 0, MS_REMOUNT | (MS_RDONLY if read_only else 0), 0)

    def unmount(self):
        unmount(self.folder)


class SmallMemory:
    """Shows the test's processes a machine with 1 GiB, of which the test says how much is free."""

    def __init__(self, file):
        self._file = file
        file.touch()
        self.set_free(1024)
        bind(file, Path("/proc/meminfo"))

    def set_free(self, mebibytes):
        # The file is written in place, so that no reader finds it empty.
        with self._file.open("r+") as file:
            file.write(f"MemTotal: {1024 * 1024} kB\nMemAvailable: {mebibytes * 1024:8} kB\n")
