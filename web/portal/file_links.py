"""Makes the files and lines that a text names into links."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from html import unescape
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.html import conditional_escape, format_html
from django.utils.safestring import SafeString, mark_safe

from workspace.git.tree import Tree

# What is a link already, or a block of code, is passed over whole.
MARKUP_OR_PLACE = re.compile(
    r"<(a|pre)\b.*?</\1>|<[^>]*>"
    r"|(?<![\w./-])(?:res://)?(?P<path>[\w./-]{1,300}\.\w+)(?::(?P<line>\d{1,7}))?",
    re.DOTALL,
)


@dataclass
class FileLinks:
    """Into one version of a project, which `query` names to the file browser."""

    project_id: int
    query: dict[str, object]
    load_tree: Callable[[], Tree]

    @cached_property
    def _tree(self) -> Tree:
        return self.load_tree()

    def address(self, path: str, line: object = None) -> str:
        """Empty if this version has no such file."""
        if path not in self._tree:
            return ""
        query, anchor = urlencode(self.query | {"path": path}), f"#L{line}" if line else ""
        return f"{reverse('files', args=[self.project_id])}?{query}{anchor}"

    def added_to(self, text: str) -> SafeString:
        """Takes plain text, or HTML that is marked as safe."""

        def linked(found: re.Match[str]) -> str:
            address = found["path"] and self.address(found["path"], found["line"])
            if not address:
                return found[0]
            return format_html('<a href="{}">{}</a>', address, unescape(found[0]))

        return mark_safe(MARKUP_OR_PLACE.sub(linked, conditional_escape(text)))
