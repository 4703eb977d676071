"""Provides a disk whose power can be cut: ext4 on a loop device, in an image file of its own."""

import errno
import fcntl
import os
import shutil
import struct
import subprocess
from contextlib import suppress
from pathlib import Path
from unittest import SkipTest

from harness import libc, namespaces
from harness.waiting import until

SIZE = 1 << 30  # The image is sparse.
LOOP_CTL_GET_FREE, LOOP_CONFIGURE, LOOP_GET_STATUS64 = 0x4C82, 0x4C0A, 0x4C05
LO_FLAGS_AUTOCLEAR = 4
LOOP_INFO_BYTES = 232
EXT4_IOC_SHUTDOWN, EXT4_GOING_FLAGS_NOLOGFLUSH = 0x8004587D, 2
# By default ext4 writes a file out when it replaces another, which would hide a missing sync.
MOUNT_OPTIONS = "noauto_da_alloc,noinit_itable"


def attach(image):
    """Returns a free loop device's path and descriptor. The kernel detaches the image once that
    descriptor is closed and nothing is mounted, so even a test that is killed leaves no device."""
    with Path("/dev/loop-control").open("rb") as control, image.open("r+b") as backing:
        config = struct.pack("II52xI240x", backing.fileno(), 0, LO_FLAGS_AUTOCLEAR)

        def take_one():
            path = f"/dev/loop{fcntl.ioctl(control, LOOP_CTL_GET_FREE)}"
            device = os.open(path, os.O_RDWR)
            try:
                fcntl.ioctl(device, LOOP_CONFIGURE, config)
            except OSError as error:
                os.close(device)
                if error.errno == errno.EBUSY:  # Another process was quicker.
                    return None
                raise
            return path, device

        return until(take_one, "a free loop device")


class Disk:
    """Is mounted at `folder`, in a mount namespace of this process's own."""

    def __init__(self, folder):
        mkfs = shutil.which("mkfs.ext4", path="/usr/sbin:/sbin:/usr/bin")
        if os.geteuid() != 0 or not mkfs:
            raise SkipTest("a loop file system needs root and mkfs.ext4")
        self.folder, self._image = folder, folder.with_suffix(".img")
        self._is_mounted = False
        folder.mkdir()
        with self._image.open("xb") as image:
            image.truncate(SIZE)
        lazily = "lazy_itable_init,lazy_journal_init,nodiscard"
        subprocess.run([mkfs, "-q", "-b", "4096", "-E", lazily, self._image], check=True)
        namespaces.keep_mounts_private()
        try:
            self._path, self._device = attach(self._image)
        except OSError as error:
            raise SkipTest(f"this machine allows no loop device ({error})") from error
        try:
            self.mount()
        except OSError as error:
            self.close()
            raise SkipTest(f"this machine mounts no loop device ({error})") from error

    def mount(self):
        libc.call("mount", self._path, self.folder, "ext4", 0, MOUNT_OPTIONS)
        self._is_mounted = True

    def sync(self):
        root = self._open_own_root()
        try:
            libc.call("syncfs", root)
        finally:
            os.close(root)

    def cut(self):
        """Drops all that is only in memory, the journal's open transaction included."""
        root = self._open_own_root()
        try:
            fcntl.ioctl(root, EXT4_IOC_SHUTDOWN, struct.pack("I", EXT4_GOING_FLAGS_NOLOGFLUSH))
        finally:
            os.close(root)

    def _open_own_root(self):
        """The ioctl would stop any file system, and an unmounted `folder` is on the machine's. So
        the descriptor itself must prove to be on the loop device, and that to hold the image."""
        root = os.open(self.folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        status = fcntl.ioctl(self._device, LOOP_GET_STATUS64, bytes(LOOP_INFO_BYTES))
        image = self._image.stat()
        holds_image = struct.unpack_from("QQ", status) == (image.st_dev, image.st_ino)
        if not holds_image or os.fstat(root).st_dev != os.fstat(self._device).st_rdev:
            os.close(root)
            raise RuntimeError(f"{self.folder} is not on the test's own disk")
        return root

    def unmount(self):
        """A dead sandbox's mounts go a moment after its processes. Until then the device is busy,
        and a new mount would get the file system that was cut."""

        def is_free():
            with suppress(OSError):
                os.close(os.open(self._path, os.O_RDONLY | os.O_EXCL))
                return True

        self._is_mounted = False
        namespaces.unmount(self.folder)
        until(is_free, f"{self._path} to be released")

    def close(self):
        try:
            if self._is_mounted:
                self.unmount()
        finally:
            os.close(self._device)
