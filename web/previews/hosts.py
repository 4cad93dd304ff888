"""The other hosts that a previewed game may reach.

They are read from accepted revisions only, so a candidate cannot add one for itself.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePosixPath

from core.engines.browser.settings import HOST, MAX_HOSTS, BrowserSettings
from services.previews.models import Preview
from services.projects.models import Project
from workspace import paths
from workspace.errors import BadInput
from workspace.git.tree import Tree

# In this order, since the list is cut: it goes into a header.
SOURCES = (".html", ".htm", ".css", ".js", ".mjs", ".ts", ".jsx", ".tsx", ".vue", ".svelte")
ADDRESS = re.compile(rf"""["'`(=](?:https:|wss:)?//({HOST})""".encode())
# Its stylesheets load their fonts from the second host, which a game need not name.
IMPLIED = {"fonts.googleapis.com": "fonts.gstatic.com"}


def hosts_of(preview: Preview) -> list[str]:
    project = preview.project
    accepted = dict.fromkeys([project.head, project.head if preview.task_id else preview.commit])
    hosts = [host for commit in accepted for host in _hosts_at(project, commit)]
    return list(dict.fromkeys(hosts))[:MAX_HOSTS]


@lru_cache(maxsize=256)
def _hosts_at(project: Project, commit: str) -> tuple[str, ...]:
    hosts: dict[str, None] = {}
    with suppress(BadInput):  # Settings that cannot be read allow nothing.
        for host in _named_in(project.tree_at(commit)):
            hosts |= dict.fromkeys([host, IMPLIED.get(host, host)])
            if len(hosts) >= MAX_HOSTS:
                break
    return tuple(hosts)


def _named_in(tree: Tree) -> Iterator[str]:
    browser = BrowserSettings.of(tree)
    yield from browser.hosts
    yield from _addresses(repr(list(browser.copies)).encode())
    # A library names its makers' sites, which the game has no need of.
    own = [path for path in paths.visible(tree).files if not path.endswith(".min.js")]
    sources = [(PurePosixPath(path).suffix.lower(), path) for path in own]
    for _rank, path in sorted(
        (SOURCES.index(kind), path) for kind, path in sources if kind in SOURCES
    ):
        yield from _addresses(tree.read(path))


def _addresses(source: bytes) -> Iterator[str]:
    return (found[1].decode() for found in ADDRESS.finditer(source))
