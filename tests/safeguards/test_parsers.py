"""Real files with seeded damage: a parser of ours gives a result or a refusal, never a crash."""

import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.config import ProjectConfig, with_settings
from core.engines import ENGINES
from core.engines.godot.play.instrument import rewritten
from core.engines.neoforge import diagnostics
from core.engines.starters import starter_files
from core.play import playtest
from services.tasks.review.briefs import requirements_in
from services.tasks.review.demands import assets_named_in
from tests.cast import GAME
from tests.trees import folder_tree, make_tree
from workspace import paths
from workspace.errors import BadInput

EFFORT = int(os.environ.get("PLAYPROOF_TEST_EFFORT", 1))
SITE = folder_tree(GAME.parent / "star_catcher")
MOD = make_tree(starter_files("neoforge", "Ruby Works"))
PIECES = [
    *"[]{}()<>\"'`\\=:;#$%/.,&*!?|^@- \t\n\r\ufeff\x00\x0c\u2028é²",
    *("null", "true", "-1", "1e999", ".nan", "9" * 5000, "[]", "{}", "\n  - ", ": ", "**", "[z-a]"),
    *("!!binary ", "!!set ", "<<: ", "&a ", "*a", "2020-13-45", "---\n", "\\u", "\\ud800", "%ff"),
    *('"""', "func ", "class ", "import ", "//[", "<script ", 'src="', "<!--", "<![", "${", "../"),
]
damage = st.lists(
    st.tuples(
        st.integers(0, 9999), st.integers(0, 12), st.lists(st.sampled_from(PIECES), max_size=3)
    ),
    min_size=1,
    max_size=3,
)

PLAYTEST = """name: Jump
files: {"user://a.cfg": playtests/a.cfg}
steps:
  - click: [1, 2]
  - remember: {y0: 'y'}
  - hold: [jump, left]
    frames: 10
  - expect: 'y < y0'
    within: 30
  - wait: 60
  - screenshot: landed
"""
SETTINGS = """hidden: ["art/**/*.psd", "![a-c]?.txt"]
protected: |
  levels/
fps: 30
browser: {window: [640, 480]}
knowledge: [{match: "a+", note: b}]
"""
CRASH = """---- Minecraft Crash Report ----
Description: Ticking entity
java.lang.NullPointerException: Cannot invoke "a.B.c()"
\tat TRANSFORMER/rubyworks@1.0/com.example.rubyworks.RubyWorks.tick(RubyWorks.java:12)
Caused by: java.lang.NoClassDefFoundError: net/minecraft/client/Minecraft
\t... 3 more
"""
JAVAC = """/work/project/src/main/java/A.java:3: error: cannot find symbol
    b();
    ^
  symbol:   method b()
* What went wrong:
Build file '/work/project/build.gradle' line: 4
"""


def read_settings(text):
    tree = make_tree({"playproof.yaml": text, "art/a/b.psd": "", "a1.txt": ""})
    paths.is_protected(paths.visible(tree), "levels/one.tscn")
    assert ProjectConfig.parse(with_settings(text.encode(), {"fps": 120})).fps == 120


def linting(engine, base, ending):
    path = next(path for path in sorted(base.files) if path.endswith(ending))
    return base.text(path), lambda text: ENGINES[engine].lint(make_tree({path: text}, base))


READERS = {
    "playtest": (PLAYTEST, lambda text: playtest.parse(text, "playtests/a.yaml").as_yaml()),
    "settings": (SETTINGS, read_settings),
    "glob": ("src/**/?*.gd", lambda text: paths.matches(paths.clean_path("src/b.gd"), [text])),
    "brief": (
        "1. Jump.\n**R2.** Run.\nAssets: `hero` (image), step (sfx)",
        lambda text: (requirements_in(text), assets_named_in(text)),
    ),
    "gdscript": ((GAME / "player.gd").read_text(), lambda text: rewritten(text, (), 256)),
    "page": linting("web", SITE, "index.html"),
    "javascript": linting("web", SITE, "main.js"),
    "style": linting("web", SITE, "style.css"),
    "java": linting("neoforge", MOD, ".java"),
    "build script": linting("neoforge", MOD, "build.gradle"),
    "recipe": linting("neoforge", MOD, "recipe/ruby.json"),
    "properties": linting("neoforge", MOD, "gradle.properties"),
    "crash report": (CRASH, lambda text: ENGINES["neoforge"].guide.explain_log(MOD, text)),
    "compiler output": (
        JAVAC,
        lambda text: (
            diagnostics.compiler_findings(text, "build", MOD),
            diagnostics.gradle_failure(text, "build", MOD),
        ),
    ),
}


@pytest.mark.parametrize("kind", READERS)
@settings(
    derandomize=True,
    max_examples=60 * EFFORT,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(damage)
def test_damage_is_never_a_crash(kind, splices):
    text, read = READERS[kind]
    for start, length, pieces in splices:
        start %= len(text) + 1
        text = text[:start] + "".join(pieces) + text[start + length :]
    with suppress(BadInput):
        read(text)


def test_a_no_break_space_is_named_as_the_cause():
    with pytest.raises(BadInput, match="no-break"):
        playtest.parse(PLAYTEST.replace("name: ", "name:\xa0").encode(), "playtests/a.yaml")


@pytest.mark.parametrize("kind", READERS)
def test_the_undamaged_sample_is_read(kind):
    text, read = READERS[kind]
    assert read(text) is not False
