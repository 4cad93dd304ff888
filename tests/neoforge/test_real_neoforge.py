"""Needs the internet: `pytest -m real_neoforge`. It downloads Gradle, NeoForge and Minecraft."""

import pytest

from core.engines.starters import starter_files
from core.judge.reports import as_text
from core.judge.verifier import Verifier
from tests.neoforge.repository import ENGINE
from tests.trees import make_tree


@pytest.mark.real_neoforge
@pytest.mark.usefixtures("real_programs")
@pytest.mark.timeout(5400)
def test_the_starter_builds_and_passes_its_gametest():
    tree = make_tree(starter_files("neoforge", "Ruby Works"))
    with Verifier(ENGINE, owner="tests", cache=None) as verifier:
        verdict = verifier.verify(tree)
        assert (verdict.status, verdict.extent) == ("passed", "tested"), as_text(verdict)
        assert [case.name for case in verdict.cases] == ["ruby_works:ruby_stacks"]
        found = verifier.use(tree, lambda session, shown: session.look_up(shown, "Item.Properties"))
        assert "stacksTo" in found
