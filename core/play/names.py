"""What the name of an input or the words on a button suggest that it does."""

import re
from collections.abc import Callable
from functools import lru_cache


def any_of(choices: str) -> Callable[[str], bool]:
    """Whether a name holds one of these as a word, in whichever case it is written."""
    pattern = re.compile(rf"(?i)(?<![a-z])({choices})(?![a-z])")
    return lru_cache(4096)(
        lambda name: bool(pattern.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
    )


_RESUME = "resume|unpause|fortsetzen|reprendre|reanudar|riprendi|retomar|再開"
_CONTINUE = "continu(e|er|ar)|weiter|继续|продолжить"

pauses = any_of(r"\w*pause\w*|escape|cancel|menu|^(key.?)?p$")
resumes = any_of(_RESUME)
continues = any_of(f"{_RESUME}|{_CONTINUE}")
starts = any_of(
    f"start|play|begin|new|retry|again|ok|go|yes|next|host|开始|играть|{_RESUME}|{_CONTINUE}"
)
attacks = any_of("shoot|fire|attack|click|mouse")
leaves = any_of("quit|exit|desktop|beenden|salir|quitter|退出|終了|выход|reset|delete|clear")
goes_back = any_of("back|close|cancel|return|menu|pause|restart|返回")
_starts_over = any_of("restart|reload|^back$|^key.r$")
_HEADINGS = {
    re.compile(r"(?i)mouse|click|wheel|scroll|zoom|pick|cam|look"): 0j,
    re.compile(r"(?i)right|^(key:?)?d$"): 1 + 0j,
    re.compile(r"(?i)left|^(key:?)?a$"): -1 + 0j,
    re.compile(r"(?i)up|forward|^(key:?)?w$"): -1j,
    re.compile(r"(?i)down|back|^(key:?)?s$"): 1j,
}


@lru_cache(1024)
def heading(name: str) -> complex:
    """Which way an input goes on the screen, as far as its name says."""
    return next((way for words, way in _HEADINGS.items() if words.search(name)), 0j)


def interrupts(name: str) -> bool:
    """Of an input: it may throw progress away."""
    return pauses(name) or leaves(name) or _starts_over(name)
