"""Ctrl-C, SIGTERM and a closed terminal all end a command the same, orderly way."""

import signal
import threading
import time
from contextlib import suppress

SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_signalled = threading.Event()


def stop_on_signals() -> None:
    """The first signal raises KeyboardInterrupt. A second ends the process, which loses nothing."""
    # `nohup` asks for SIGHUP to be ignored.
    heeded = [number for number in SIGNALS if not _ignored_hangup(number)]

    def interrupt(*_: object) -> None:
        for number in heeded:
            signal.signal(number, signal.SIG_DFL)
        _signalled.set()
        raise KeyboardInterrupt

    for number in heeded:
        signal.signal(number, interrupt)


def wait_until_stopped() -> None:
    with suppress(KeyboardInterrupt):
        # Python drops an exception that is raised inside a finalizer, so the flag counts too.
        while not _signalled.is_set():
            # A signal that reaches another thread does not end this one's sleep.
            time.sleep(0.2)


def _ignored_hangup(number: signal.Signals) -> bool:
    return number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN
