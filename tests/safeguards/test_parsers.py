"""Real files with seeded damage: a parser of ours gives a result or a refusal, never a crash."""

import base64
import os
import zlib
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.config import ProjectConfig, with_settings
from core.engines import ENGINES
from core.engines.godot.exports.presets import presets_of
from core.engines.godot.play.instrument import rewritten
from core.engines.neoforge import diagnostics
from core.engines.starters import starter_files
from core.media.orders import Order
from core.play import playtest
from core.play.explore.corpus import Corpus, Route
from services.tasks.review.briefs import requirements_in
from services.tasks.review.demands import assets_named_in
from tests.cast import GAME
from tests.trees import folder_tree, make_tree
from workspace import paths
from workspace.errors import BadInput
from workspace.yamlfile import load_yaml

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
COMPOSED = """locale: zh_CN
always: ['health >= 0']
steps:
  - include: playtests/parts/intro.yaml
  - repeat: 3
    until: 'shows("Done")'
    steps: [press: jump, {repeat: 2, steps: [wait: 1]}]
  - reach: 'score == 1'
  - do: 'health = 1'
  - restart: true
  - rule_out: soft-lock
"""
PART = "- click: Start\n- include: playtests/parts/other.yaml\n"
SCENE = (GAME / "level.tscn").read_text()
PRESETS = """[preset.0]
name="Web"
platform="Web"
export_filter="resources"
export_files=PackedStringArray("res://level.tscn")
exclude_filter="*.md, tests/*"
[preset.0.options]
a=true
"""
ORDER = """make: animation
name: hero
source: art/hero.png
width: 64
actions: [{name: walk, frames: 6, fps: 10, loop: false}]
"""
SETTINGS = """hidden: ["art/**/*.psd", "![a-c]?.txt"]
protected: |
  levels/
fps: 30
browser: {window: [640, 480]}
always: ['x > 0']
autoplay: {after: playtests/a.yaml, seconds: 5}
dismissed: [{code: leak, file: a.gd}, Steam 2]
godot: {version: 4.6, skip_presets: Web}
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


def read_composed(text=COMPOSED, part=PART):
    parts = {"playtests/parts/intro.yaml": part, "playtests/parts/other.yaml": "steps: [wait: 1]"}
    tree = make_tree(parts | {"playtests/a.yaml": text})
    return playtest.load(tree, "playtests/a.yaml").as_yaml()


def read_corpus(text):
    corpus = Corpus.from_bytes(base64.b64encode(zlib.compress(text.encode())))
    corpus.reaching(corpus.changed(SITE, []), 1000)
    return bool(corpus.routes)


def merged(text):
    ours = SCENE.replace('name="Level" type="Node2D"]', 'name="Level" type="Node2D"]\nz_index = 1')
    return ENGINES["godot"].reader.merge("level.tscn", SCENE, ours, text) is not None


def linting(engine, base, ending):
    path = next(path for path in sorted(base.files) if path.endswith(ending))
    return base.text(path), lambda text: ENGINES[engine].lint(make_tree({path: text}, base))


READERS = {
    "playtest": (PLAYTEST, lambda text: playtest.parse(text, "playtests/a.yaml").as_yaml()),
    "composed playtest": (COMPOSED, read_composed),
    "included part": (PART, lambda text: read_composed(part=text)),
    "corpus": (
        Corpus(
            routes=(Route(playtest=playtest.parse(PLAYTEST, "a.yaml"), parts={"a.js:f": 2}),),
            digests={"a.js:f": "0"},
        ).model_dump_json(exclude_defaults=True),
        read_corpus,
    ),
    "scene": linting("godot", folder_tree(GAME), "level.tscn"),
    "merged scene": (SCENE, merged),
    "godot script": linting("godot", folder_tree(GAME), "level.gd"),
    "export presets": (PRESETS, lambda text: presets_of(make_tree({"export_presets.cfg": text}))),
    "order": (ORDER, lambda text: Order.of(load_yaml(text, "The order")).size_like(3, 2)),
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
