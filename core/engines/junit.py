"""Reads the JUnit XML that Gradle and the JavaScript test runners write."""

from typing import NamedTuple
from xml.etree import ElementTree


class Test(NamedTuple):
    name: str
    owner: str
    """Its class, or with some runners its file."""
    file: str
    failure: str
    """Empty if it passed."""
    trace: str


def tests_in(report: bytes) -> list[Test]:
    """Without those that were skipped. A report that cannot be read holds none."""
    # No runner writes one, and entities are how a small file is made to fill the memory.
    if b"<!DOCTYPE" in report.partition(b"<testsuite")[0]:
        return []
    try:
        cases = ElementTree.fromstring(report).iter("testcase")
    except (ElementTree.ParseError, ValueError, LookupError):
        return []
    return [_test(case) for case in cases if case.find("skipped") is None]


def _test(case: ElementTree.Element) -> Test:
    failure = trace = ""
    if faults := [part for part in case if part.tag in ("failure", "error")]:
        trace = (faults[0].text or "").strip()
        failure = faults[0].get("message") or trace.partition("\n")[0] or "It failed."
    name, owner, file = (case.get(key, "") for key in ("name", "classname", "file"))
    return Test(name, owner, file, failure, trace)
