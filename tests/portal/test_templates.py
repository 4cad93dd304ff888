"""Every branch of every template is rendered, through real requests on prepared rows.

It needs no sandbox and no browser. When it names a line, add a case that reaches it to the module
of `cases/` for that page: any function there whose name begins with `case_`.
"""

import importlib
import pkgutil
from pathlib import Path

import pytest
from django.db import transaction
from django.template import engines
from django.template.base import Node, TextNode
from django.template.defaulttags import IfNode
from django.template.loader import get_template
from django.template.loader_tags import BlockNode, ExtendsNode

import web.portal
from tests.portal.site import Site

pytestmark = pytest.mark.django_db
TEMPLATES = Path(web.portal.__file__).parent / "templates"
CASES = {
    f"{module.name}-{name.removeprefix('case_')}": case
    for module in pkgutil.iter_modules([str(Path(__file__).with_name("cases"))])
    for name, case in vars(importlib.import_module(f"tests.portal.cases.{module.name}")).items()
    if name.startswith("case_")
}


class Coverage:
    """The template nodes that the cases of this process have rendered."""

    def __init__(self):
        self.rendered, self.cases = set(), set()

    def run(self, name):
        self.cases.add(name)
        with pytest.MonkeyPatch.context() as patch, transaction.atomic():
            for kind in (Node, TextNode):
                patch.setattr(kind, "render_annotated", self._recording(kind.render_annotated))
            CASES[name](Site(patch))
            transaction.set_rollback(True)

    def _recording(self, render):
        def recording(node, context):
            self.rendered.add(place_of(node))
            return render(node, context)

        return recording

    def missed(self, nodes):
        """The first node of each branch that never ran."""
        for node in nodes:
            if isinstance(node, ExtendsNode):
                # Only its blocks are ever rendered, and by the template that it extends.
                blocks = [one for one in node.nodelist if isinstance(one, BlockNode)]
                branches = [block.nodelist for block in blocks]
            elif place_of(node) not in self.rendered:
                yield node
                return
            elif isinstance(node, IfNode):
                branches = [branch for _condition, branch in node.conditions_nodelists]
            else:
                branches = [getattr(node, name, []) for name in node.child_nodelists]
            for branch in branches:
                yield from self.missed(branch)


def place_of(node):
    return node.origin.name, node.token.position


@pytest.fixture(scope="module")
def coverage():
    engine = engines["django"].engine
    with pytest.MonkeyPatch.context() as patch:
        # Only then does a node know its place in the file.
        patch.setattr(engine, "debug", True)
        for loader in engine.template_loaders:
            loader.reset()
        yield Coverage()


@pytest.mark.parametrize("name", CASES)
def test_page(coverage, name):
    coverage.run(name)


def test_every_branch_of_every_template_is_rendered(coverage):
    for name in sorted(CASES.keys() - coverage.cases):
        coverage.run(name)
    missed = []
    for file in sorted(TEMPLATES.rglob("*.html")):
        template = get_template(file.relative_to(TEMPLATES).as_posix()).template
        for node in coverage.missed(template.nodelist):
            start = " ".join(template.source[node.token.position[0] :][:200].split())[:70]
            missed.append(f"{file.relative_to(TEMPLATES.parents[2])}:{node.token.lineno}: {start}")
    if missed:
        pytest.fail("\n".join([f"Never rendered ({len(missed)}):", *missed]), pytrace=False)
