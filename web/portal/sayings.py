"""Translates what the host stored in English: reasons, notices, notes and the gate's report.

It is stored once for every reader, and for the model, so a sentence is recognised as it is shown.
A fixed sentence needs only to be in the catalogue. One with fields is listed here, as are those of
`sandbox/`, which has no Django. A field named `said` is translated in its turn.
"""

import re

from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_noop as _

from core.messages import Message, translated

LONGEST = 2000
LONGEST_SENTENCE = 300
SAYINGS = [
    # The gate
    _("It starts"),
    _("It answers its controls"),
    _("It can be won or scored in"),
    _("It can be lost"),
    _("It restarts"),
    _("It draws %(said)s art"),
    _("It plays generated music"),
    _("It uses %(name)s (%(said)s)"),
    _("Its generated assets are the host's own"),
    _("Its %(said)s animation advances"),
    _("Its animation frames keep their length, and fit %(fps)s FPS"),
    _("The gate refused it."),
    _("%(path)s is gone."),
    _("%(path)s did not run."),
    _("%(path)s is red."),
    _("%(path)s passes."),
    _("%(path)s passes, and fails without its last input."),
    _("%(path)s still passes with its last input taken out."),
    _("The game holds no such file from the host's record."),
    _("%(path)s (%(said)s, SHA-256 %(digest)s) was heard."),
    _("%(path)s (%(said)s, SHA-256 %(digest)s) was on the screen."),
    _("%(path)s was not played aloud during any playtest."),
    _("%(path)s was not drawn, visible and on screen, during any playtest."),
    _("%(path)s is not in the host's record: %(said)s"),
    _("%(path)s has a SHA-256 that is not in the host's record: %(said)s"),
    _("it was swapped or edited, or did not come from the asset studio."),
    _("%(path)s was made as %(said)s."),
    _("No frames or clips that differ were seen to advance."),
    _("%(path)s: No frames or clips that differ were seen to advance."),
    _(
        "A still that is moved, turned or mirrored does not count, nor does a clip that "
        "only moves a whole model."
    ),
    _("%(path)s is animated, but the asset studio did not make it."),
    _("%(path)s played its clip %(clip)s."),
    _("%(path)s went through %(count)s frames of %(length)s ms."),
    _("At 30, 60 and 120 FPS a frame of %(path)s lasts %(lengths)s."),
    _("A frame of %(path)s lasts %(length)s, so %(fps)s FPS drops some."),
    _("%(path)s: %(length)s ms a frame."),
    _("And %(count)s more."),
    # Checks
    _("Nothing to run."),
    _("Not asked for."),
    _("There are none in playtests/."),
    _("Read %(said)s."),
    _("Built and loaded %(page)s."),
    _("Loaded %(said)s."),
    _("Ran %(scene)s for %(said)s."),
    _("The game did not boot."),
    _("There is no main scene to boot."),
    _("%(green)s of %(said)s passed."),
    _("Played %(seconds)s game-seconds."),
    _("Played %(seconds)s game-seconds, all in menus."),
    # Why a task waits or ended
    _("The task has used its %(count)s steps."),
    _("The task has used its %(count)s minutes."),
    _("Another step would take the task past its budget of %(dollars)s."),
    _("The model's price is unknown, so the budget in dollars cannot be kept."),
    _("Continuing goes on without it."),
    _("The %(said)s monthly spending limit of %(dollars)s is used up."),
    _("Continue when it has been raised, or next month."),
    _("A spending limit is set, but the price of %(model)s is unknown."),
    _("An administrator can set one under Settings → Models: 0 for a model that costs nothing."),
    _("%(count)s repairs did not mend it."),
    _("%(count)s plans were refused."),
    _("Continuing hands it to the agent."),
    _("It changed files that the project protects."),
    _("It changes what the gate demands, so a person has to decide."),
    _("The project changed meanwhile, and these conflict: %(paths)s."),
    _("The agent tried a write that is not allowed."),
    _("%(path)s is protected."),
    _("%(path)s is not among the plan's files."),
    _("%(path)s is one of the plan's playtests, which are frozen."),
    _("%(path)s is an existing test."),
    _("It is frozen unless the plan names that very file."),
    _("The %(said)s kept repeating the same calls."),
    _("The %(said)s did not finish."),
    _("Pull request #%(number)s was closed without being merged."),
    _("The branch that it was sent to is no longer tracked."),
    # Notices
    _("The %(said)s is repeating itself, and was told."),
    _("%(name)s renamed the task to “%(title)s”."),
    _("Building the %(name)s toolchain."),
    _("This happens once, and takes minutes."),
    _("There are no pictures of this change."),
    _("Going on with the revision last fetched."),
    _("Opened pull request #%(number)s."),
    _("It is commit %(commit)s of %(branch)s."),
    # Engines and starters
    _("Browser"),
    _("Plain canvas"),
    _("Minecraft mod"),
    # Words within these
    _("generated"),
    _("imported"),
    _("reused"),
    _("made in code"),
    _("project's"),
    _("install's"),
    _("%(count)s file"),
    _("%(count)s files"),
    _("%(count)s frames"),
    _("%(count)s test"),
    _("%(count)s tests"),
    _("%(count)s playtest"),
    _("%(count)s playtests"),
]


def _pattern(saying: str) -> re.Pattern[str]:
    def field(found: re.Match[str]) -> str:
        return f"(?P<{found[1]}>{'[0-9,]+' if found[1] == 'count' else '.+?'})"

    return re.compile(re.sub(r"%\\\((\w+)\\\)s", field, re.escape(saying)))


PATTERNS = {saying: _pattern(saying) for saying in SAYINGS if "%(" in saying}


def said(text: object) -> str:
    text = str(text)
    if isinstance(text, Message):
        return translated(text, gettext)
    if not text or len(text) > LONGEST or get_language().startswith("en"):
        return text
    sentences, shown = re.split(r"(?<=\.) ", text.strip()), []
    while sentences:
        # The catalogue also has entries of several sentences.
        runs = [" ".join(sentences[:count]) for count in (3, 2, 1)]
        run = next((run for run in runs if run and gettext(run) != run), runs[-1])
        shown.append(run and _sentence(run))
        del sentences[: 3 - runs.index(run)]
    return " ".join(shown)


def _sentence(text: str) -> str:
    if (fixed := gettext(text)) != text or len(text) > LONGEST_SENTENCE:
        return fixed
    for saying, pattern in PATTERNS.items():
        if found := pattern.fullmatch(text):
            fields = found.groupdict()
            if "said" in fields:
                fields["said"] = _word(fields["said"])
            return gettext(saying) % fields
    return text


def _word(text: str) -> str:
    """Roles and kinds are in the catalogue as labels."""
    label = text.capitalize()
    return gettext(label) if gettext(text) == text and gettext(label) != label else _sentence(text)
