"""What the browser's live game does beyond tests/play/test_conformance.py."""

import pytest

from core.engines import ENGINES
from core.play.game import Options
from core.play.live import LiveGame
from core.play.playtest import Playtest
from core.play.steps import Do, Expect, Press, Wait
from tests.browser_games.support import page, play
from tests.trees import make_tree

CANVAS = '<canvas width="300" height="200"></canvas>'
PEN = 'const pen = document.querySelector("canvas").getContext("2d");\n'


@pytest.fixture
def start(verifier):
    games = []

    def start(tree, **options):
        session = verifier.play(tree, lambda session, _: session)
        games.append(LiveGame(session, tree, Playtest(name="Live", steps=()), Options(**options)))
        return games[-1]

    yield start
    for game in games:
        game.close()


def lines(live):
    return sorted(line for _, line in live.here.lines)


def test_only_the_lines_that_ran_are_reached(start):
    html = """<h1>é😀</h1><script>let open = false;
    const unused = () => {
      open = true;
    };
    async function door() {
      await 0;
      const later = () =>
        open = null;
      if (open) {
        return later;
      }
      "😀".length; open = true;
    }
    onkeydown = door;</script>""".replace("\n", "\r\n")
    live = start(make_tree({"index.html": html}))
    assert ENGINES["web"].reader.lines(live.tree) == {"index.html": [1, 3, 6, 8, 9, 10, 12, 14]}
    assert lines(live) == [1, 14]
    live.perform([Press(press="A")])
    assert lines(live) == [1, 6, 9, 12, 14]
    assert live.perform([Press(press="A")]).reached == {("index.html", 10)}


def test_looking_changes_nothing_even_with_an_expression_that_would(start):
    script = "let coins = 0, roll;\nfunction take() {\n return ++coins; }\n"
    script += "function count() {\n return coins; }\nonkeydown = () => (roll = Math.random());"
    live, unseen = start(page(script)), start(page(script))
    assert [one.json for one in live.evaluate(["count()", "Math.random() < 1"])] == [0, True]
    live.perform([Wait(wait=1)])
    assert live.evaluate(["take()"])[0].json == 1
    live.perform([Press(press="A")])
    unseen.perform([Wait(wait=1), Press(press="A")])
    assert live.evaluate(["coins", "roll"]) == unseen.evaluate(["coins", "roll"])
    assert live.here.lines == unseen.here.lines


def test_an_expression_stages_the_game_only_if_it_writes(start):
    script = """let foes = [{ life: 1 }], won = false;
    const hidden = (() => { let life = 3; return { hurt: () => life--, life: () => life }; })();
    function lives() { const all = []; for (let n = 0; n < 2; n++) all.push(n); return all; }
    function getPrize() { return win(); }
    export const win = () => (won = true), age = () => performance.now();"""
    html = '<h1>Hi</h1><script type="module" src="game.js"></script>'
    live = start(make_tree({"index.html": html, "game.js": script}))
    reads = [
        "foes.some((foe) => foe.life > 0) && hidden.life() === 3 && age() >= 0",
        'text().toLowerCase().includes("hi") && shows("Hi") && Math.abs(-1)',
        '$$("h1").every((one) => one.innerText && visible("h1")) && $("h1").matches("h1")',
        'JSON.stringify(foes) && Number(text("h1").replace("Hi", "1")) && new Date().getTime()',
        '!$("h1").classList.contains("a") && !$("h1").getAttribute("b") && Object.keys(foes)',
        'document.querySelectorAll("h1").length && !document.getElementById("a") && Date.now()',
        "[...foes].sort((a, b) => a.life - b.life).reduce((sum, foe) => sum += foe.life, 0)",
        "lives().length",
        'parseInt(getComputedStyle($("h1")).width) && /H/.test(text()) && text().match(/H/)',
    ]
    writes = ["(won = true)", "won || win()", "hidden.hurt()", "foes.map(win)", "getPrize()"]
    writes += ["foes.some((foe) => foe.life++)", "foes.pop()", '!$("h1").click()']
    progress = live.perform([Expect(expect=one) for one in reads + writes])
    assert (progress.failure, progress.staged) == ("", writes)
    assert not live.perform([Do(do="foes = 7; won = 1"), Expect(expect="foes + won === 8")]).failure
    assert "constant" in live.perform([Do(do="hidden = 1")]).failure


def test_messages_arrive_in_their_frame_however_the_steps_are_divided(start):
    script = """const { port1, port2 } = new MessageChannel(), times = [];
    port1.onmessage = onmessage = () => times.push(performance.now());
    setInterval(() => { port2.postMessage(0); postMessage(0); }, 50);"""
    live = start(page(script))
    live.perform([Wait(wait=10)])
    assert live.evaluate(["times"])[0].json == [50, 50, 100, 100, 150, 150]


def test_a_game_goes_on_after_another_tree_was_played_and_after_being_idle(start):
    live = start(
        page("let got; onkeydown = async () => (got = await (await fetch('a')).text())", a="A")
    )
    live.perform([Wait(wait=5)])
    start(page(a="B"))
    process = live._game._driver._process
    process._close_when_idle(0)
    assert live.perform([Press(press="A"), Expect(expect="got === 'A'")]).done == 2
    assert live.evaluate(["performance.now()"])[0].json == 150


def test_it_sees_what_a_player_could_read_and_click(start):
    body = """<style>button { position: absolute; top: 300px }</style>
    <p>Score: <b>1</b>0</p><p hidden>Hidden</p><p style="position: fixed; left: 5000px">Away</p>
    <p style="width: 30px; overflow: hidden; white-space: nowrap">Far too long</p>
    <p style="width: 30px; overflow: hidden; text-overflow: ellipsis">Trimmed</p>
    <input placeholder="Name" value="Al">
    <button style="left: -500px">Lost</button><button style="left: 100px" disabled>Off</button>
    <button style="left: 200px">Dead</button><button style="left: 300px" onclick="">Under</button>
    <div style="position: absolute; left: 290px; top: 290px; width: 99px; height: 99px"></div>
    <button style="top: 3000px" onclick="">Below</button>"""
    script = PEN + 'pen.fillText("Drawn", 9, 20); pen.fillText("Beyond", 900, 20);'
    live = start(page(script, CANVAS + body))
    seen = live.observe()
    texts = {"Score: 10", "Far too long", "Trimmed", "Off", "Dead", "Under", "Below", "Drawn"}
    assert {one.text for one in seen.texts} == texts
    assert [one.text for one in seen.texts if one.clipped] == ["Far too long"]
    assert [
        (one.label, one.obstacle, one.handled) for one in seen.widgets if one.kind != "other"
    ] == [
        ("Name", "", True),
        ("Lost", "off-screen", False),
        ("Off", "disabled", False),
        ("Dead", "", False),
        ("Under", "covered", True),
        ("Below", "", True),
    ]
    asked = [f'shows("{word}")' for word in ("Score: 10", "Below", "Drawn", "Away", "Beyond")]
    assert [one.json for one in live.evaluate(asked)] == [True, True, True, False, False]


def test_text_follows_a_buffer_to_the_screen_and_goes_when_it_is_cleared(start):
    script = (
        PEN
        + """const buffer = new OffscreenCanvas(100, 50);
    buffer.getContext("2d").fillText("Menu", 10, 20);
    pen.drawImage(buffer, 100, 100);
    onkeydown = () => pen.clearRect(0, 0, 300, 200);"""
    )
    live = start(page(script, CANVAS))
    [text] = live.observe().texts
    assert text.text == "Menu" and 115 < text.box[0] < 125
    live.perform([Press(press="A")])
    assert not live.observe().texts


def test_it_sees_variables_things_and_what_could_leak(start):
    script = """const SPEED = 3, hero = { x: 1, y: NaN, velocity: { x: 0, y: 0 }, bag: [4] };
    class Map {}
    const forget = () => {};
    addEventListener("keyup", forget); removeEventListener("keyup", forget);
    onkeydown = () => { addEventListener("resize", () => {}); setInterval(forget, 99); };"""
    live = start(page(script))
    before = live.observe()
    assert [(one.name, one.position) for one in before.things] == [("hero", (1, None))]
    assert before.values.items() >= {"hero.y": None, "hero.bag.length": 1}.items()
    assert "SPEED" not in before.values
    live.perform([Press(press="A")] * 2)
    after = live.observe().counts
    assert (before.counts["listeners"], after["listeners"], after["loops"]) == (0, 2, 2)


def test_a_modules_variables_are_seen_beside_many_names_that_never_load(start):
    files = {
        "index.html": '<script type="module" src="game.js"></script><script>let lives = 3</script>',
        "game.js": "export let score = 2;\nexport default function () { score += lives; }",
        "unused.js": "".join(f"let level{number} = 1;\n" for number in range(5000)),
    }
    assert start(make_tree(files)).observe().values == {"score": 2, "lives": 3}


def test_one_cause_is_one_finding_with_a_count(verifier):
    script = """function fail(frame) { null[frame]; }
    setInterval(() => fail(performance.now()), 100); setInterval(() => fail(0), 250);"""
    [error] = play(verifier, page(script), ["wait: 60", "expect: true"]).errors
    assert (error.place, error.code, error.count) == ("game.js:1", "script-error", 14)


@pytest.mark.parametrize(
    ("catcher", "severity"), [("engine.min.js", "error"), ("own.js", "warning")]
)
def test_a_crash_that_a_library_catches_and_logs_is_an_error(verifier, catcher, severity):
    guard = "function guarded(update) { try { update() } catch (error) { console.error(error) } }"
    tree = page("guarded(() =>\n null.x)", f'<script src="{catcher}"></script>', **{catcher: guard})
    [finding] = play(verifier, tree, ["expect: true"]).findings
    assert finding.severity == severity
    assert (finding.place == "game.js:2") == (severity == "error")


def test_a_librarys_global_does_not_hide_the_helper_text(verifier):
    tree = page("", '<h1>Hi</h1><script src="a.min.js"></script>', **{"a.min.js": "text = () => 0"})
    assert play(verifier, tree, ["expect: 'text() === \"Hi\"'"]).passed
    assert play(verifier, page("function text() { return 7 }"), ["expect: text() === 7"]).passed


def test_a_failure_of_the_probe_is_not_the_games(verifier):
    script = PEN + "CanvasRenderingContext2D.prototype.getTransform = null; pen.fillText('a', 1, 1)"
    played = play(verifier, page(script, CANVAS), ["expect: true"])
    assert not played.errors and "Playproof's own code" in played.unverified


def test_a_workers_answer_takes_no_game_time(start):
    script = """let at; const worker = new Worker("worker.js");
    worker.onmessage = () => (at = performance.now());
    setTimeout(() => worker.postMessage(0), 50);"""
    live = start(page(script, **{"worker.js": "onmessage = () => setTimeout(postMessage, 200, 0)"}))
    live.perform([Wait(wait=10)])
    assert live.evaluate(["at"])[0].json == 50


def test_it_can_also_start_in_each_language_and_on_each_page_that_is_named(verifier):
    files = dict.fromkeys(["locales/de.json", "locales/pt-BR/menu.json", "lang/index.js"], "{}")
    files |= dict.fromkeys(["level.html", "unused.html"], "<h1>Hi</h1>")
    tree = page("onclick = () => (location = 'level.html')", **files)
    starts = verifier.play(tree, lambda session, shown: session.other_starts(shown))
    assert [one.locale or one.page for one in starts] == ["de", "pt-BR", "level.html"]
