"""Messages: English with a code and parameters behind it."""

import ast
import copy
import json
import re
from collections import defaultdict
from pathlib import Path
from string import Formatter

import pytest

from core.verdict import Check, Finding, counted
from workspace.messages import aside, joined, restored, say, term, translated, wording_of

ROOT = Path(__file__).parents[1]
GERMAN = {
    "No {name} in {files}.": "In {files} fehlt {name}.",
    "{number} {noun}s": "{number} {noun}en",
    "file": "Datei",
}


def in_german(text):
    return translated(text, lambda template: GERMAN.get(template, template))


def missing(name, files=2):
    return say("missing", "No {name} in {files}.", name=name, files=counted(files, "file"))


def error(message):
    return Finding(check="lint", severity="error", message=message)


def test_a_finding_is_english_in_json_and_is_translated_after_it_is_read_back():
    stored = json.loads(error(missing("{file}")).model_dump_json())
    assert (stored["code"], stored["message"]) == ("missing", "No {file} in 2 files.")
    assert in_german(Finding.model_validate(stored).message) == "In 2 Dateien fehlt {file}."


def test_what_was_stored_without_a_wording_is_shown_as_it_is():
    stored = {"check": "lint", "severity": "error", "message": "file"}
    finding = Finding.model_validate(stored)
    assert in_german(finding.message) == "file"
    assert "wording" not in finding.model_dump()


def test_the_wording_outlives_joining_raising_copying_and_assigning():
    check = Check(name="lint", status="passed")
    check.note = str(ValueError(joined(["a:", "", missing("x")]) + " " + term("file")))
    again = Check.model_validate_json(copy.deepcopy(check).model_dump_json())
    assert in_german(again.note) == "a: In 2 Dateien fehlt x. Datei"


def test_a_text_that_was_changed_after_it_was_stored_wins_over_its_wording():
    stored = {"text": "masked", "wording": wording_of({"text": missing("secret")})}
    assert in_german(restored(stored)["text"]) == "masked"


def test_a_fault_is_its_code_and_parameters_whatever_its_wording_and_asides():
    reworded = say("missing", "{files} lack {name}.", files=counted(2, "file"), name="x")
    fault = error(missing("x")).fault
    assert error(reworded + aside("Did you mean y?")).fault == fault
    assert fault not in {error(text).fault for text in (missing("y"), missing("x") + " Or z.")}


@pytest.fixture(scope="module")
def calls():
    """Each call of a plain name in the product, with its place, by that name."""
    found = defaultdict(list)
    for package in ("core", "services", "workers", "web"):
        for path in (ROOT / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                    found[node.func.id].append((f"{path.relative_to(ROOT)}:{node.lineno}", node))
    return found


def test_a_code_has_one_template_and_is_given_its_parameters(calls):
    templates = {}
    for place, call in calls["say"]:
        code, template = map(ast.literal_eval, call.args)
        assert re.fullmatch(r"[a-z]+(-[a-z]+)*", code), place
        assert templates.setdefault(code, template) == template, f"{place}: {code} is taken"
        fields = {name for _, name, _, _ in Formatter().parse(template) if name}
        assert fields == {keyword.arg for keyword in call.keywords}, place


def test_no_finding_is_made_from_bare_text_without_a_code(calls):
    for place, call in calls["Finding"]:
        given = {keyword.arg: keyword.value for keyword in call.keywords}
        is_bare = isinstance(given["message"], ast.Constant | ast.JoinedStr)
        assert "code" in given or not is_bare, place
