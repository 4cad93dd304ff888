import httpx
import pytest

from core.engines import ENGINES
from core.judge.verifier import Verifier
from playproof.demo.sample import SAMPLES
from tests.server import Install
from tests.trees import make_tree

pytestmark = pytest.mark.usefixtures("real_programs")


@pytest.mark.parametrize(
    ("engine", "before"),
    [("godot", "failed"), pytest.param("web", "passed", marks=pytest.mark.slow)],
)
def test_it_plays_through_and_leaves_nothing_behind(tmp_path, engine, before):
    (temporary := tmp_path / "tmp").mkdir()
    own = {"PLAYPROOF_MODEL": "openai:never-used", "TMPDIR": str(temporary)}
    install = Install(tmp_path, own)
    done = install.command("demo", "--engine", engine, "--auto", "--port", 0)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "The model is a recording" in done.stdout
    assert f"Before: {before}. The change: passed, and proven." in done.stdout
    assert not install.home.exists()
    assert list(temporary.iterdir()) == []


def test_with_no_sandbox_it_says_so_and_its_link_leads_to_the_plan(tmp_path):
    (temporary := tmp_path / "tmp").mkdir()
    no_docker = {"PLAYPROOF_SANDBOX": "docker", "DOCKER_HOST": f"unix://{tmp_path}/absent"}
    with Install(tmp_path, no_docker | {"TMPDIR": str(temporary)}) as install:
        demo = install.spawn("demo", "--engine", "neoforge", "--no-open", "--port", 0)
        link = demo.expect(r"(?s)Sign in [^:]*: (\S+).*Approve this plan\?")[1]
        with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
            page = browser.get(link).raise_for_status().text
        assert "recorded model" in page
        assert "Use the new key." in page
        assert "cannot get past the verdict" in demo.log
        assert "are real" not in demo.log
        assert demo.stop() == 0
    assert list(temporary.iterdir()) == []


def test_lint_alone_finds_the_mods_fault():
    mod = SAMPLES["neoforge"]
    with Verifier(ENGINES["neoforge"], owner="tests", cache=None) as verifier:
        before, after = (
            verifier.verify(make_tree(files), only=["lint"])
            for files in (mod.files(), mod.sound_files())
        )
    assert ([error.file for error in before.errors], after.findings) == ([mod.file], [])
