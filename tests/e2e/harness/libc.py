"""Wraps the system calls that Python 3.11 does not."""

import ctypes
import os

_LIBC = ctypes.CDLL(None, use_errno=True)


def call(function, *args):
    converted = (ctypes.c_ulong(a) if isinstance(a, int) else os.fsencode(a) for a in args)
    if getattr(_LIBC, function)(*converted) != 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{function}: {os.strerror(number)}")
