"""Runs in the sandbox. Hands its arguments to Resident.java, and ends as that build does."""

import socket
import sys
import time

SOCKET = "/tmp/playproof/gradle.socket"
NO_ANSWER = 70


def main() -> int:
    with socket.socket(socket.AF_UNIX) as resident:
        deadline = time.monotonic() + 120
        while resident.connect_ex(SOCKET):
            with open("/tmp/playproof/resident.log") as log:  # noqa: PTH123
                if (said := log.read()).endswith("ended\n") or time.monotonic() > deadline:
                    print(said)
                    return NO_ANSWER
            time.sleep(0.05)
        resident.sendall("\0".join(sys.argv[1:]).encode() + b"\n")
        last = b""
        while piece := resident.recv(1 << 16):
            sys.stdout.buffer.write(last)
            sys.stdout.buffer.flush()
            sys.stdout.buffer.write(piece[:-1])
            last = piece[-1:]
        return {b"\0": 0, b"\1": 1}.get(last, NO_ANSWER)


if __name__ == "__main__":
    sys.exit(main())
