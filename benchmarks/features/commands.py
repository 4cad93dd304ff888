"""The command line, from each command's launch to its exit."""

import shutil

from benchmarks.features.bench import FILES, Bench
from workers.llm.replay import Answer

SOUND, BROKEN = "export const extra = 1;\n", "export const extra = ;\n"


def verify(bench: Bench) -> None:
    game, size = bench.new_browser_game("verified"), f"{bench.times(FILES)} files"
    bench.command("`verify`", size, "verify", game)
    (game / "src/extra.js").write_text(SOUND)
    bench.command("`verify` after an edit", "The same", "verify", game)


def findings(bench: Bench) -> None:
    """Each error is answered with the nearest name among all the game's files."""
    if not (bench.game / "project.godot").exists():
        return
    game, count = shutil.copytree(bench.game, bench.new_folder("broken")), bench.times(20)
    loads = (f'const A{n} = preload("res://moved/thing_{n}.ogg")\n' for n in range(count))
    (game / "broken.gd").write_text("".join(loads))
    size = f"{bench.game_size}, {count} errors"
    bench.command("`verify --only lint`", size, "verify", game, "--only", "lint", status=1)


def run(bench: Bench) -> None:
    game, path = bench.new_browser_game("mended"), "src/extra.js"
    (game / path).write_text(BROKEN)
    (game / "src/main.js").write_text(f'import "./extra.js";\n{(game / "src/main.js").read_text()}')
    plan = {"summary": "Mend it.", "files": [path], "unproven": "It does not start."}
    edit = {"path": path, "old": BROKEN, "new": SOUND}
    bench.script += [
        Answer(calls=[("propose_plan", plan)]),
        Answer(calls=[("edit", edit), ("finish", {"summary": "Mended."})]),
        Answer(calls=[("submit_review", {"approve": True, "findings": []})]),
    ]
    size = f"{bench.times(FILES)} files"
    bench.command("`run`: import, fix, verify, write", size, "run", game, "Mend it", "--auto")


def setup(bench: Bench) -> None:
    starter = bench.new_folder("starter")
    bench.command("`new`", "", "new", starter, "--engine", "godot")
    if (bench.game / "project.godot").exists():
        bench.command("`addon`", bench.game_size, "addon", bench.game)
    bench.command("`doctor`", "", "doctor")
    bench.command("`token`", f"{bench.crowd} tasks", "token")


def backup(bench: Bench) -> None:
    file, size, _ = bench.folder / "backup.zip", f"{bench.crowd} tasks", bench.project
    bench.command("`backup`", f"{size}, and the games", "backup", file)
    bench.command(
        "`restore`", "The same", "restore", file, PLAYPROOF_HOME=str(bench.folder / "new")
    )


FEATURES = [verify, findings, run, setup, backup]
