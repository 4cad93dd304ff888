"""Turning text from models and projects into HTML in which it is still only text."""

import posixpath
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext

from workspace.messages import Message, translated

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from pygments.lexer import Lexer

# Formats that Pygments does not know, by the nearest language that it does.
NEAREST_LANGUAGE = {"tscn": "toml", "tres": "toml", "godot": "ini", "gdshader": "glsl"}
LONGEST_COLOURED = 100_000
LONGEST_COLOURED_LINE = 1000
LONGEST_MARKDOWN = 100_000


def markdown(text: str) -> SafeString:
    if len(text) > LONGEST_MARKDOWN:
        return mark_safe(f"<pre>{escape(text)}</pre>")
    return mark_safe(_renderer().render(text))


def coloured_lines(lines: list[str], language: str) -> list[SafeString]:
    """One piece of HTML for each line. `language` is a name, or a file's path."""
    from pygments import highlight
    from pygments.formatters import HtmlFormatter

    # Not pathlib: on Python 3.11 it refuses the SafeString that a template's literal is.
    lexer, text = _lexer(posixpath.splitext(language)[1][1:] or language), "\n".join(lines)
    small = len(text) <= LONGEST_COLOURED and max(map(len, lines)) <= LONGEST_COLOURED_LINE
    if lexer and small:
        html = highlight(text + "\n", lexer, HtmlFormatter(nowrap=True, classprefix="t-"))
        coloured = html.split("\n")[:-1]
        # Pygments takes a lone carriage return for the end of a line; git does not.
        if len(coloured) == len(lines):
            return list(map(mark_safe, coloured))
    return list(map(escape, lines))


def coloured(text: str, language: str) -> SafeString:
    return mark_safe("\n".join(coloured_lines(text.rstrip("\n").split("\n"), language)))


@lru_cache(maxsize=200)
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(NEAREST_LANGUAGE.get(language, language), stripnl=False)
    except ClassNotFound:
        try:
            return get_lexer_for_filename(f"file.{language}", stripnl=False)
        except ClassNotFound:
            return None


@cache
def _renderer() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    def highlight(code: str, language: str, _attributes: str) -> str:
        return coloured(code, language) if language else ""

    options = {"html": False, "breaks": True, "highlight": highlight}
    renderer = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    # An image would be fetched at once, carrying whatever the model put in its address.
    return renderer.disable("image")


def said(text: object) -> str:
    """In the reader's language. Text with no wording is looked up whole, like a label."""
    words = str(text)  # That of an error keeps its wording.
    return translated(words, gettext) if isinstance(words, Message) else gettext(words)
