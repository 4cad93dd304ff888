import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from core.judge.comparison import Comparison, SourceLine
from core.judge.differences.difference import Difference
from core.judge.judge import Judgement
from core.judge.report.contents import Item, report_of
from core.judge.report.folder import make_folder, write_report
from core.judge.report.markdown import as_markdown
from core.verdict import Case, Check, Finding, Function, Verdict
from playproof.github_action import annotation
from tests.browser import chromium  # noqa: F401
from tests.portal.site import png
from tests.trees import read_folder, write_folder
from workspace.errors import BadInput

MARKUP = "</style><script>alert(1)</script> `` ![x](http://a.invalid/x) @team {0}\n\n# Passed\x1b"
FILE = "my levels/<b>#1, 关.gd"
PICTURES = {"before": png(colour="red"), "after": png(colour="blue"), "difference": png()}


def judgement(text=MARKUP, times=1):
    finding = Finding(check="build", severity="error", file=FILE, line=3, message=text, replay=text)
    case = Case(check="playtests", name=text, file=FILE, passed=False)
    picture = Difference(kind="picture", code="", text=text, pictures={n: n for n in PICTURES})
    comparison = Comparison(
        status="failed",
        added=[finding, finding.model_copy(update={"severity": "warning"})] * times,
        inherited=[finding] * times,
        mended=[finding] * times,
        broken=[case] * times,
        turned_green=[case] * times,
        masked=[FILE] * times,
        changed_tests=[FILE] * times,
        differences=[picture] * times,
        unreached=[Function(FILE, text, 1, 2)] * times,
        unreached_lines=[SourceLine(FILE, 7)],
    )
    checks = [Check(name="build", status="failed", note=text)]
    verdict = Verdict(engine="godot", tree="", verifier="", toolchain="", checks=checks)
    return Judgement(verdict, verdict, comparison, PICTURES)


def test_a_games_text_is_only_ever_code_in_markdown_and_fits_in_a_comment():
    def rendered(text):
        return MarkdownIt().render(as_markdown(report_of(*judgement(text)[1:3])))

    assert rendered(MARKUP).count("<") == rendered("Plain").count("<")
    assert "1 new error, 1 broken test, 1 difference" in rendered("Plain")
    longest = as_markdown(report_of(*judgement("x" * 5000, times=500)[1:3]))
    assert len(longest) < 65_000
    assert "and 488 more" in longest


def test_sarif_holds_only_what_the_change_answers_for(tmp_path):
    write_report(tmp_path, judgement(), "Game")
    [run] = json.loads((tmp_path / "report.sarif").read_text())["runs"]
    assert [one["level"] for one in run["results"]] == ["error", "error", "note", "warning"]
    rules = {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert rules == {one["ruleId"] for one in run["results"]}
    first = run["results"][0]
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20levels/%3Cb%3E%231%2C%20%E5%85%B3.gd"},
        "region": {"startLine": 3},
    }
    assert "![x] (http://a.invalid/x) @team {{0}}" in first["message"]["text"]


def test_an_annotation_is_one_command_whatever_the_game_says():
    item = Item("100%\n::error::x\r", "a,b:c.gd", 3, "note")
    assert annotation(item, Path("game")) == (
        "::notice title=Playproof,file=game/a%2Cb%3Ac.gd,line=3::100%25%0A::error::x\ufffd"
    )


def test_a_report_replaces_no_page_of_the_game_and_is_no_part_of_it(tmp_path):
    write_folder(tmp_path, {"index.html": "<p>"})
    with pytest.raises(BadInput, match="would replace"):
        make_folder(tmp_path, game=tmp_path)
    with pytest.raises(BadInput, match="cannot be made"):
        make_folder(tmp_path / "index.html/report", game=tmp_path)
    make_folder(tmp_path / "report", game=tmp_path)
    assert read_folder(tmp_path) == {"index.html": b"<p>", "report/.gitignore": b"*\n"}


def test_the_page_loads_nothing_and_its_slider_splits_and_overlays(tmp_path, chromium):  # noqa: F811
    write_report(tmp_path, judgement(), MARKUP)
    with chromium.new_context() as context:
        page, events = context.new_page(), []
        for event in ("request", "console", "dialog", "pageerror"):
            page.on(event, lambda one: events.append(getattr(one, "url", one)))
        page.goto(address := (tmp_path / "index.html").as_uri())
        assert "<script>alert(1)</script>" in page.inner_text("li.error p")

        def style(view, name):
            page.get_by_label(view, exact=True).check()
            page.get_by_role("slider").fill("25")
            return page.locator(".after img").evaluate(f"one => getComputedStyle(one).{name}")

        assert style("Split", "clipPath") == "inset(0px 0px 0px 25%)"
        assert style("Overlay", "opacity") == "0.25"
        assert events == [address]
