"""What the agent itself costs, beside the OpenHands agent server, with a model that is instant.

    python -m benchmarks.overhead --openhands VENV/bin/python

Both run as real servers and are driven over HTTP. A step is one tool call, in turn reading and
editing a file of 40 lines, and is timed from the model's answer to its next request. A run fails
unless every edit reached the file. Linux only, since processor time is read from /proc.
"""

import argparse
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.overhead.agents import AT_ONCE, Agent, OpenHands, Playproof
from benchmarks.overhead.instant_model import InstantModel


def measure(agent: Agent, long: int) -> dict[str, float]:
    with agent.running() as seconds:
        figures = {"First start, s": seconds, "First start, CPU s": agent.processor_seconds()}
    with agent.running() as seconds:
        figures |= {"Later start, s": seconds, "Later start, CPU s": agent.processor_seconds()}
        agent.set_up()
        [first], *_ = agent.run(2)
        figures["First request, kB"] = max(first.sizes[: first.untimed + 1]) / 1000
        for steps in (20, long):
            [job], _, used = agent.run(steps)
            figures[f"Step of {steps}, ms"] = median(job.gaps) * 1000
            figures[f"Step of {steps}, CPU ms"] = used / steps * 1000
        _, wall, used = agent.run(20, AT_ONCE)
        return figures | {f"{AT_ONCE} tasks at once, s": wall, f"{AT_ONCE} at once, CPU s": used}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--openhands", metavar="PYTHON", help="one with openhands-agent-server")
    parser.add_argument("--runs", type=int, default=1, help="the median of them is shown")
    parser.add_argument("--long", type=int, default=200, help="steps of the long task")
    options = parser.parse_args()
    agents: dict[type[Agent], str] = {Playproof: sys.executable}
    if options.openhands:
        agents[OpenHands] = str(Path(options.openhands).absolute())
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with InstantModel() as model:
        for kind, python in [*agents.items()] * options.runs:
            with tempfile.TemporaryDirectory() as home:
                for label, value in measure(kind(python, Path(home), model), options.long).items():
                    samples[label][kind.name].append(value)
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    print(f"{'':26}" + "".join(f"{kind.name:>11}" for kind in agents) + f"{'Ratio':>8}")
    for label, by_agent in samples.items():
        values = [median(each) for each in by_agent.values()]
        ratio = f"{values[0] / values[1]:8.2f}" if len(values) > 1 else ""
        print(f"{label:26}" + "".join(f"{value:11.2f}" for value in values) + ratio)


if __name__ == "__main__":
    main()
