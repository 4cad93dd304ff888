"""Takes out each of the host's guards in turn, and shows its test failing.

python -m benchmarks.ablation [--quick | --last N]
"""

import argparse

import pytest

from tests.safeguards.ablation import Ablation
from tests.safeguards.guards import GUARDS, QUICK


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only a few, as in the test suite")
    parser.add_argument("--last", type=int, default=0, metavar="N", help="only the newest N")
    options = parser.parse_args()
    ablation = Ablation(QUICK if options.quick else GUARDS[-options.last :])
    pytest.main(["-qq", *dict.fromkeys(guard.node for guard in ablation.guards)], [ablation])
    print(f"{len(ablation.shown)} of {len(ablation.guards)} guards are held by their test.")
    return int(ablation.shown != ablation.guards)


if __name__ == "__main__":
    raise SystemExit(main())
