"""Input actions that the project does not have."""

import re
from collections.abc import Iterator

from core.engines.godot import project
from core.engines.godot.lint.game import Code, Game, finding, may_be_added_by
from core.engines.godot.text.facts import Script
from core.index.queries import nearest, suggestion
from core.verdict import Finding
from workspace.messages import say

_COMMON = """accept select cancel focus_next focus_prev left right up down page_up page_down home
end cut copy paste undo redo menu focus_mode close_dialog unicode_start swap_input_direction"""
BUILT_IN = frozenset(f"ui_{name}" for name in _COMMON.split())
BUILT_IN_FAMILIES = re.compile(
    r"ui_(text|graph|filedialog|colorpicker|accessibility)_|ui_\w+\.\w+$"
)


def check_actions(game: Game, code: Code, script: Script) -> Iterator[Finding]:
    if not script.actions or not (settings := game.resource(project.SETTINGS)):
        return
    overrides = game.resource(project.OVERRIDES)
    declared = {*settings.actions, *(overrides.actions if overrides else ()), *BUILT_IN}
    for use in script.actions:
        if use.name in declared or use.name in script.guarded or BUILT_IN_FAMILIES.match(use.name):
            continue
        if game.view.meanings(f"action:{use.name}"):
            continue
        if use.receiver and game.view.meanings(f"func:{use.receiver}"):
            continue  # The project has a method of that name, which may be the one called.
        adders = game.with_habit("adds actions")
        if any((one := game.script(Code(path))) and use.name in one.strings for path in adders):
            continue
        doubt = ""
        if adders := adders or game.with_habit("unread code"):
            doubt = may_be_added_by(adders[0])
        elif use.name.startswith("ui_") and not nearest(use.name, BUILT_IN, 0.8):
            doubt = say("maybe-built-in-action", "A newer Godot may have it built in.")
        message = say(
            "missing-action",
            'There is no input action "{name}" in {file}.',
            name=use.name,
            file=project.SETTINGS,
        )
        yield finding(code.path, use.line, message + suggestion(use.name, declared), doubt)
