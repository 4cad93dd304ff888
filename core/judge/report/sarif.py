"""SARIF 2.1.0, for code scanning and for editors."""

import json
import re
from typing import Any
from urllib.parse import quote

from core.judge.report.contents import Item, Report
from core.judge.reports import CONTROLS


def as_sarif(report: Report) -> str:
    rules = [{"id": code} for code in sorted({item.code for item in report.marked})]
    run = {
        "tool": {"driver": {"name": "Playproof", "rules": rules}},
        "invocations": [{"executionSuccessful": report.status != "unverified"}],
        "results": [_result(item) for item in report.marked],
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2)


def _result(item: Item) -> dict[str, Any]:
    """GitHub refuses a result without a place, so the folder stands in."""
    place = {
        "artifactLocation": {"uri": quote(item.file or ".", errors="replace")},
        "region": {"startLine": max(item.line or 1, 1)},
    }
    return {
        "ruleId": item.code,
        "level": item.level,
        "message": {"text": _literal(item.text)},
        "locations": [{"physicalLocation": place}],
    }


def _literal(text: str) -> str:
    """In a message, braces make a placeholder and `[text](target)` makes a link."""
    return re.sub("[{}]", r"\g<0>\g<0>", CONTROLS.sub("\ufffd", text)).replace("](", "] (")
