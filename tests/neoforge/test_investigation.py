"""Crash reports, server logs and outlines. The logs are ours, in the game's formats."""

from core.engines.neoforge import gametests
from core.engines.neoforge.mod import mod_of
from core.judge.verifier import Verifier
from tests.godot.edits import written
from tests.neoforge.places import ASSETS, DATA, JAVA, MAIN, WORKSHOP
from tests.neoforge.repository import ENGINE

LOADING_CRASH = """\
---- Minecraft Crash Report ----
// Oops.

Time: 2026-06-01 12:00:00
Description: Mod loading failures have occurred; consult the issue messages for more details

net.neoforged.neoforge.logging.CrashReportExtender$ModLoadingCrashException: Mod loading has failed


A detailed walkthrough of the error, its code path and all known details is as follows:
---------------------------------------------------------------------------------------

-- Mod loading issue for: ruby_works --
Details:
\tCaused by 0: java.lang.NullPointerException: Item id not set
\t\tat java.base/java.util.Objects.requireNonNull(Objects.java:246) ~[?:?] {}
\t\tat TRANSFORMER/minecraft@26.1.2/net.minecraft.world.item.Item.<init>(Item.java:140) ~[mc.jar:?]
\t\tat TRANSFORMER/ruby_works@0.1.0/com.example.ruby_works.Workshop.lambda$new$0(Workshop.java:18)

\tMod file: /mods/ruby_works-0.1.0.jar
\tFailure message: Ruby Works (ruby_works) encountered an error while dispatching RegisterEvent
\t\tjava.lang.NullPointerException: Item id not set
\tMod version: 0.1.0
\tException message: java.lang.NullPointerException: Item id not set

-- Mod loading issue for: gems --
Details:
\tFailure message: Mod gems requires curios 9.0 or above
\t\tCurrently, curios is not installed
\tException message: <No associated exception found>

-- System Details --
"""
LATEST_LOG = """\
[01Jun2026 12:00:00.000] [main/INFO] [net.neoforged.fml.loading.FMLLoader/]: Starting
[01Jun2026 12:00:01.000] [Worker-1/WARN] [other/]: Could not check for updates
java.io.IOException: offline
\tat TRANSFORMER/other@1/org.other.Updates.check(Updates.java:3)
[01Jun2026 12:00:02.000] [Worker-2/ERROR] [net.minecraft.Listener/]: Couldn't parse data file \
'ruby_works:ruby' from 'ruby_works:recipe/ruby.json': Unknown registry key minecraft:emrald
[01Jun2026 12:00:09.000] [Server thread/ERROR] [net.minecraft.Server/]: Encountered an exception
net.minecraft.ReportedException: Ticking entity
\tat TRANSFORMER/ruby_works@0.1.0/com.example.ruby_works.Workshop.tick(Workshop.java:30)
Caused by: java.lang.ArithmeticException: / by zero
\tat TRANSFORMER/ruby_works@0.1.0/com.example.ruby_works.Prices.inEmeralds(Prices.java:5)
\t... 12 more
"""
OLD_TESTS = """@GameTestHolder("ruby_works") public class Mining {
    @GameTest(template = "pit") public static void digs(GameTestHelper helper) {}
    @GameTest(template = "pit") public static void dropsRubies(GameTestHelper helper) {}
}"""


def log(*lines):
    return "".join(f"[12:00:00] [Server thread/INFO] [minecraft/Test]: {line}\n" for line in lines)


def test_a_loading_crash_gives_its_causes_and_not_its_placeholder(mod):
    assert ENGINE.guide.explain_log(mod, LOADING_CRASH.replace("\n", "\r\n")).splitlines() == [
        "- Crash: Ruby Works (ruby_works) encountered an error while dispatching RegisterEvent: "
        "java.lang.NullPointerException: Item id not set",
        f"  at {WORKSHOP}:18 in lambda$new$0",
        "- Crash: Mod gems requires curios 9.0 or above. Currently, curios is not installed",
    ]


def test_a_log_gives_the_innermost_cause_and_leaves_other_mods_out(mod):
    lines = ENGINE.guide.explain_log(mod, LATEST_LOG).splitlines()
    assert lines[:3] == [
        "- Error: Encountered an exception: java.lang.ArithmeticException: / by zero",
        f"  at {JAVA}Prices.java:5 in inEmeralds",
        f"  at {WORKSHOP}:30 in tick",
    ]
    assert lines[3].endswith("minecraft:emrald")
    assert lines[4:] == [f"  in {DATA}recipe/ruby.json"]
    assert ENGINE.guide.explain_log(mod, "The chisel is invisible. Description: purple.") == ""


def test_a_file_that_the_server_passed_over_is_an_error(mod):
    ended = LATEST_LOG + log("========= 2 GAME TESTS COMPLETE IN 1 s ======")
    findings = gametests.boot(mod_of(mod), ended).findings
    assert [(each.severity, each.file) for each in findings] == [
        ("warning", f"{JAVA}Prices.java"),
        ("error", f"{DATA}recipe/ruby.json"),
    ]


def test_a_crash_is_the_mods_though_the_server_also_found_no_network(mod):
    offline = log("Checking for updates") + "java.net.UnknownHostException: updates.invalid\n"
    crashed = gametests.boot(mod_of(mod), offline + LOADING_CRASH)
    assert (crashed.findings[0].place, crashed.unverified) == (f"{WORKSHOP}:18", "")
    silent = gametests.boot(mod_of(mod), offline)
    assert (silent.findings, silent.steps) == ([], [])
    assert silent.unverified


def test_1_21_1_names_its_gametests_after_their_methods(mod):
    version = ("neo_version=26.1.2.84", "neo_version=21.1.4")
    old = mod_of(written(mod, {"gradle.properties": version, f"{JAVA}Mining.java": OLD_TESTS}))
    outcome = gametests.results(
        old,
        log(
            "mining.dropsrubies failed at 1, -60, 5! No ruby at 9, 9, 9 (relative: 1, 1, 1)",
            "========= 2 GAME TESTS COMPLETE IN 1 s ======",
            "1 required tests failed :(",
            "   - mining.dropsrubies",
        ),
    )
    assert {case.name: case.message for case in outcome.cases} == {
        "Mining.digs": "",
        "Mining.dropsRubies": "No ruby (relative: 1, 1, 1)",
    }
    stopped = "java.lang.IllegalArgumentException: No test functions were given!"
    nothing, boot = gametests.results(old, stopped), gametests.boot(old, stopped)
    assert nothing.unverified
    assert not nothing.cases
    assert (boot.skipped, boot.extent, boot.steps, boot.findings) == (True, "", [], [])


def test_a_teams_own_record_comes_up_when_an_error_matches(mod):
    records = "knowledge:\n- {match: chisel, note: Ask the artist.}\n- {match: chis, note: Not me.}"
    tree = written(mod, {"playproof.yaml": records, f"{ASSETS}items/chisel.json": None})
    verdict = Verifier(ENGINE, owner="tests", cache=None).verify(tree, only=["lint"])
    assert verdict.notes == ["Ask the artist."]


def test_an_outline_has_members_and_the_classes_that_a_file_uses(mod):
    outline = ENGINE.reader.outline(MAIN, mod.read(MAIN))
    signatures = {(each.kind, each.signature) for each in outline.symbols}
    assert ("field", "public static final DeferredItem<Item> RUBY") in signatures
    assert ("constructor", "public RubyWorksMod(IEventBus bus)") in signatures
    assert outline.entry
    (alias,) = outline.aliases
    needs = ENGINE.reader.outline(WORKSHOP, mod.read(WORKSHOP)).dependencies
    assert any(alias in each.targets for each in needs)
    assert ENGINE.reader.outline(MAIN, b"class A { void b() {} \xff int (").symbols
