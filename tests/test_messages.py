"""Messages: English with a code and parameters behind it."""

import copy
import json

from core.messages import aside, joined, restored, say, term, translated, wording_of
from core.verdict import Check, Finding, counted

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
