"""How a command or a process ended."""

from dataclasses import dataclass
from typing import Self

from sandbox.isolation.guest.wire import Header


@dataclass(frozen=True)
class Result:
    exit_code: int  # 128 + N when signal N ended it.
    stdout: str
    stderr: str
    seconds: float
    timed_out: bool = False
    out_of_memory: bool = False
    out_of_disk: bool = False
    truncated: bool = False  # The middle of an output is missing.

    @classmethod
    def from_frame(cls, answer: Header, output: bytes) -> Self:
        split = answer["stdout_size"]
        return cls(
            exit_code=int(answer["exit_code"]),
            stdout=output[:split].decode(errors="replace"),
            stderr=output[split:].decode(errors="replace"),
            seconds=float(answer["seconds"]),
            timed_out="time" in answer["exceeded"],
            out_of_memory="memory" in answer["exceeded"],
            out_of_disk="disk" in answer["exceeded"],
            truncated=bool(answer["truncated"]),
        )

    @property
    def ran_out_of(self) -> str:
        """What the sandbox lacked, if anything. That is no certain fault of the project's."""
        return "memory" if self.out_of_memory else "disk space" if self.out_of_disk else ""
