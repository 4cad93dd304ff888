"""Real Gradle on Java 25 in the sandbox, against a stand-in for NeoForge on loopback."""

import io
import re
import zipfile

import pytest

from core.engines.neoforge import session
from core.engines.neoforge.fetch_step import Dependencies
from core.engines.neoforge.guides import GAMETESTS
from core.engines.neoforge.mod import WRAPPER
from core.judge.comparison import compare
from core.judge.trial import try_on_base
from core.judge.verifier import Verifier
from sandbox.isolation import open_sandbox
from services.tasks import requests
from services.tasks.review import briefs
from tests.cast import APPROVE, FINISH
from tests.godot.edits import written
from tests.neoforge.places import ASSETS, DATA, JAVA, MAIN, WORKSHOP
from tests.neoforge.repository import ENGINE, LAUNCHER_MANIFEST, loopback_mirrors, ruby_works
from tests.neoforge.test_investigation import LOADING_CRASH
from tests.scripted_model import call, say
from tests.trees import contents, make_tree
from workspace.errors import BadInput

pytestmark = pytest.mark.usefixtures("real_programs")

# Before the mirror takes its place.
REAL_HOSTS = Dependencies.hosts
OLD_NAME = ("final Identifier CHIME", "final ResourceLocation CHIME")
TEST, INSTANCE = f"{JAVA}gametest/GarnetGameTest.java", f"{DATA}test_instance/garnet.json"


def guide_example():
    """The GameTest that models are shown, for an item called garnet."""
    text = GAMETESTS.replace("ruby", "garnet").replace("Ruby", "Garnet")
    text = text.replace("<package>", "com.example.ruby_works").replace("<id>", "ruby_works")
    return {
        TEST: re.search(r"(?ms)^package .*?^}", text)[0],
        INSTANCE: re.search(r'(?m)^\{"type".*', text)[0],
    }


@pytest.fixture(scope="module")
def mirror():
    with loopback_mirrors() as host:
        yield host


@pytest.fixture(scope="module")
def verifier(mirror):
    with Verifier(ENGINE, owner="tests", cache=None) as warm:
        yield warm


@pytest.fixture(scope="module")
def tested():
    return make_tree(ruby_works(unit_tests=True))


def statuses(verdict):
    return {check.name: check.status for check in verdict.checks}


def test_a_sound_mod_is_tested_and_gives_its_jar(verifier, tested, mirror):
    verdict = verifier.verify(tested)
    assert set(statuses(verdict).values()) == {"passed"}, verdict
    assert verdict.extent == "tested"
    names = [case.name for case in verdict.cases]
    assert names == ["PricesTest.aRubyIsWorthThreeEmeralds", "ruby_works:ruby_stacks"]

    asked = len(mirror.seen)
    release = written(tested, {"gradle.properties": ("0.1.0", "0.2.0")})
    jars = verifier.use(release, lambda held, tree: held.bundle(tree))
    assert list(jars) == ["ruby_works-0.2.0.jar"]
    with zipfile.ZipFile(io.BytesIO(jars["ruby_works-0.2.0.jar"])) as jar:
        assert b'modId = "ruby_works"' in jar.read("META-INF/neoforge.mods.toml")
    assert len(mirror.seen) == asked


def test_failing_tests_say_where_and_why(verifier, tested):
    edits = {f"{JAVA}Prices.java": ("* 3", "* 4"), MAIN: ("stacksTo(16)", "stacksTo(8)")}
    verdict = verifier.verify(written(tested, edits))
    (error,) = verdict.errors
    assert error.place == "src/test/java/com/example/ruby_works/PricesTest.java:10"
    assert "expected:<6> but was:<8>" in error.message
    assert [case.passed for case in verdict.cases] == [False, False]
    assert "to be 16: was 8" in verdict.cases[1].message


def test_a_compile_error_has_its_line_and_brings_up_what_changed(verifier, mod):
    broken = written(mod, {WORKSHOP: OLD_NAME})
    verdict = verifier.verify(broken)
    (error,) = verdict.errors
    assert (error.place, verdict.extent) == (f"{WORKSHOP}:16", "linted")
    assert "class ResourceLocation" in error.message
    assert "net.minecraft.resources.Identifier" in verdict.notes[0]
    assert compare(verdict, verdict, broken, broken, ENGINE).status == "unverified"


def test_a_crash_at_load_fails_though_the_server_exits_with_0(verifier, mod):
    early = ("TOOLS.register(bus);", "TOOLS.register(bus); CHISEL.get();")
    verdict = verifier.verify(written(mod, {WORKSHOP: early}))
    (error,) = verdict.errors
    assert (error.check, error.place, verdict.extent) == ("autoplay", f"{WORKSHOP}:26", "compiled")
    assert "DeferredHolder was read before" in verdict.notes[0]
    assert [case.passed for case in verdict.cases] == [False]


def test_a_run_that_finds_no_tests_is_no_pass(verifier, mod):
    blind = ("TOOLS.register(bus);", 'TOOLS.register(bus); System.setProperty("findsNoTests", "");')
    verdict = verifier.verify(written(mod, {WORKSHOP: blind}))
    assert (verdict.status, verdict.extent, verdict.cases) == ("unverified", "booted", [])


def test_a_test_that_cannot_compile_is_red_unless_it_never_could(verifier, mod):
    def tried(old, new):
        files = {path: text.replace(old, new).encode() for path, text in guide_example().items()}
        return try_on_base(verifier, mod, files)

    trial = tried("helper.succeed();", "new GarnetItem();")
    assert trial.red_files == {INSTANCE}
    assert "class GarnetItem" in trial.cases[0].message
    with pytest.raises(BadInput, match=r"is net\.minecraft\.resources\.Identifier"):
        tried("Identifier", "ResourceLocation")
    with pytest.raises(BadInput, match="not valid Java"):
        tried("helper.succeed();", "helper.succeed(")
    with pytest.raises(BadInput, match="max_ticks"):
        tried("max_ticks", "ticks")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Item.Properties", "public Properties stacksTo(int most)"),
        ("Item.Properties#stacksTo", "/** How many fit in one slot. */"),
        ("net.minecraft.world.item.BlockItem#getDefaultMaxStackSize", "item/Item.java:8"),
        ("Item#gone", "Item has no member gone"),
        ("fromNamespaceAndPath", "net/minecraft/resources/Identifier.java:4"),
        ("ResourceLocation", "Since 1.21.11"),
    ],
)
def test_the_dependencies_sources_can_be_read(verifier, mod, query, expected):
    assert expected in verifier.use(mod, lambda held, tree: held.look_up(tree, query))


def test_a_server_that_hangs_is_stopped(verifier, mod, monkeypatch):
    monkeypatch.setattr(session, "SERVER_SECONDS", 2)
    hang = (
        "TOOLS.register(bus);",
        "while (bus != null) java.util.concurrent.locks.LockSupport.park();",
    )
    verdict = verifier.verify(written(mod, {WORKSHOP: hang}))
    assert (verdict.status, verdict.extent) == ("unverified", "compiled")
    assert "did not finish in 2 seconds" in verdict.checks[-1].note


@pytest.mark.slow
def test_minecraft_can_be_transformed_again_offline(verifier, mod, mirror):
    verifier.verify(mod, only=["build"])
    asked = len(mirror.seen)
    widened = mod.with_files({"src/main/widen.at": b"public net.minecraft.world.item.Item *"})
    verdict = verifier.verify(widened, only=["build"])
    assert (verdict.extent, verdict.errors, len(mirror.seen)) == ("compiled", [], asked), verdict


@pytest.mark.slow
def test_a_missing_dependency_is_the_projects_fault_and_costs_no_decompiling(verifier, mod, mirror):
    asked = len(mirror.seen)
    verdict = verifier.verify(written(mod, {"build.gradle": ("4.13.2", "4.99")}), only=["build"])
    (error,) = verdict.errors
    assert error.file == "build.gradle"
    assert "Could not find junit:junit:4.99" in error.message
    assert not [path for _, path, _ in mirror.seen[asked:] if path == LAUNCHER_MANIFEST]


def test_a_gradle_that_cannot_be_had_is_unverified(verifier, mod):
    for edit, cause in (
        (("9.3.1", "0.0.0"), "404"),
        (("distributionUrl", "distributionSha256Sum=00\ndistributionUrl"), "does not match"),
        (None, "There is no gradle/wrapper"),
    ):
        verdict = verifier.verify(written(mod, {WRAPPER: edit}), only=["build"])
        assert verdict.status == "unverified"
        assert cause in verdict.checks[1].note


def test_a_fetch_may_reach_maven_central_and_sees_no_source(mod):
    fetcher = Dependencies(mod)
    with open_sandbox(ENGINE.recipe(mod), owner="tests") as sandbox:
        assert any("maven" in host for host in REAL_HOSTS(fetcher, sandbox))
    inputs = set(fetcher.inputs(mod).files) & set(mod.files)
    assert inputs == set(filter(ENGINE.files.is_dependency_file, mod.files))


def test_a_fetch_sees_any_access_transformer_and_keeps_a_deep_subprojects_work(mod):
    transformer, script = "mods/core/src/main/resources/core_at.cfg", "mods/core/build.gradle"
    tree = mod.with_files({transformer: b"public a.B", script: b""})
    fetcher = Dependencies(tree)
    assert fetcher.inputs(tree).read(transformer) == b"public a.B"
    assert "mods/core/build" in fetcher.outputs


@pytest.mark.slow
def test_mod_doctor_and_feature_workshop(mirror, mod, make_project, developer, model, work, client):
    chisel = f"{ASSETS}items/chisel.json"
    broken = written(mod, {WORKSHOP: OLD_NAME, chisel: None})
    project = make_project(contents(broken), engine="neoforge")
    model.script(
        call("verify"),
        call("propose_plan", summary="Rename, and add the model.", files=[WORKSHOP, chisel]),
        call("edit", path=WORKSHOP, old=OLD_NAME[1], new=OLD_NAME[0])
        + call("write", path=chisel, content=mod.text(chisel))
        + FINISH,
        APPROVE,
    )
    task = work(requests.create_task(developer, project.id, "fix", LOADING_CRASH, "auto"))
    assert task.state == "applied", task.reason
    opening = str(model.requests[0]["messages"][1]["content"])
    assert f"at {WORKSHOP}:18" in opening
    assert "ITEMS.registerItem(name, MyItem::new)" in opening
    assert "ResourceLocation is net.minecraft" in model.requests[1]["messages"][-1]["content"]
    mended = task.candidates.last().comparison.mended
    assert {error.check for error in mended} == {"lint", "build"}
    assert task.project.tree_at(task.project.head).id == mod.id
    client.force_login(developer)
    page = client.get(f"/tasks/{task.id}/").text
    assert "Mod Doctor" in page
    assert "Got as far as: tested" in page

    garnet, names = f"{ASSETS}items/garnet.json", f"{ASSETS}lang/en_us.json"
    field = (
        '    static final Object GARNET = TOOLS.registerItem("garnet", Item::new);\n    static {'
    )
    model.script(
        say("A second gem.\n\n1. A garnet item exists."),
        call(
            "propose_plan",
            summary="Add it.",
            files=[WORKSHOP, garnet, names],
            playtests=guide_example(),
        ),
        call("edit", path=WORKSHOP, old="    static {", new=field)
        + call("write", path=garnet, content=mod.text(f"{ASSETS}items/ruby.json"))
        + call("edit", path=names, old="{", new='{\n  "item.ruby_works.garnet": "Garnet",')
        + FINISH,
        APPROVE,
    )
    task = work(requests.create_task(developer, project.id, "feature", "Add garnets.", "auto"))
    task = work(briefs.confirm(developer, task.id, 1))
    assert (task.state, task.kind_name) == ("applied", "Feature Workshop"), task.reason
    (red,) = task.plan.trial["cases"]
    assert "garnet exists to be true: was false" in red["message"]
    (green,) = task.candidates.last().comparison.turned_green
    assert green.name == "ruby_works:garnet"
    assert {TEST, INSTANCE, garnet} <= set(task.project.tree_at(task.project.head).files)
    assert "Feature Workshop" in client.get(f"/projects/{project.id}/tasks/new/").text
