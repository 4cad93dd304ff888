import io
import wave
from pathlib import Path

from core.play.playtest import parse
from tests.trees import make_tree

GAMES = Path(__file__).parents[1] / "games"


def page(script="", body="<h1>A game</h1>", **files):
    """A game of one page, whose script is game.js. Other files are given by their paths."""
    html = f'<!doctype html>\n<body>{body}\n<script src="game.js"></script>'
    return make_tree({"index.html": html, "game.js": script, **files})


def play(verifier, tree, steps, head="", **options):
    """`steps` are lines of YAML, each the inside of one step's braces."""
    text = head + "steps:\n" + "".join(f"  - {{{step}}}\n" for step in steps)
    playtest = parse(text, "playtests/test.yaml")
    return verifier.use(tree, lambda session, shown: session.play(shown, playtest, **options))


def silence():
    """Half a second, as a WAV file."""
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes(4000))
    return sound.getvalue()


def errors(verdict):
    return [(error.place, error.message) for error in verdict.errors]
