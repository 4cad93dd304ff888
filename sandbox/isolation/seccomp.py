"""A system-call filter for bubblewrap, which unlike Docker brings none.

It closes what namespaces leave open (the host user's keyrings, the kernel's log, a virtual
machine's sockets to its host), and the riskiest parts of the kernel, which no game needs.
"""

import errno
import platform
import socket
import struct

from workspace.errors import Unavailable

_MACHINES = ("x86_64", "aarch64")
# Each pair is for those two. From linux/audit.h, asm/unistd_64.h and asm-generic/unistd.h.
_ARCHITECTURE = (0xC000003E, 0xC00000B7)
_SOCKET = (41, 198)
_REFUSED = {
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "syslog": (103, 116),
    "perf_event_open": (298, 241),
    "bpf": (321, 280),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
}
_FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK)
_FIRST_X32_CALL = 0x40000000

# Classic BPF, over a `struct seccomp_data`.
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_AT_CALL, _AT_ARCHITECTURE, _AT_FIRST_ARGUMENT = 0, 4, 16
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000


def program() -> bytes:
    if platform.machine() not in _MACHINES:
        raise Unavailable(f"bubblewrap is used only on {' and '.join(_MACHINES)}.")
    machine, refuse = _MACHINES.index(platform.machine()), _FAIL_WITH | errno.EPERM
    steps = [
        # A 32-bit call has another number, and would slip past the list.
        _step(_LOAD, _AT_ARCHITECTURE),
        _unless(_ARCHITECTURE[machine], refuse),
        _step(_LOAD, _AT_CALL),
        _when(_FIRST_X32_CALL, refuse, _IF_AT_LEAST),
        *(_when(numbers[machine], refuse) for numbers in _REFUSED.values()),
        _unless(_SOCKET[machine], _ALLOW),
        _step(_LOAD, _AT_FIRST_ARGUMENT),
        *(_when(family, _ALLOW) for family in _FAMILIES),
        _step(_RETURN, refuse),
    ]
    return b"".join(steps)


def _when(value: int, result: int, test: int = _IF_EQUAL) -> bytes:
    return _step(test, value, skip_if_false=1) + _step(_RETURN, result)


def _unless(value: int, result: int) -> bytes:
    return _step(_IF_EQUAL, value, skip_if_true=1) + _step(_RETURN, result)


def _step(code: int, value: int, *, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("=HBBI", code, skip_if_true, skip_if_false, value)
