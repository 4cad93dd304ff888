"""One game on a page, for a member or for a guest with a link."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from django.urls import reverse

from services.previews import previews
from services.previews.models import Build, Preview
from services.previews.reports import receipt_for
from workspace.errors import BadInput

USUAL_WINDOW = (1280, 720)


@dataclass(frozen=True)
class Pane:
    preview: Preview
    build: Build | None
    is_streamed: bool
    entrance: str
    report_address: str

    @classmethod
    def of_member(cls, preview: Preview, in_step: bool) -> "Pane":
        """`in_step`: a site is streamed too, so that two of them can take the same inputs."""
        addresses = (reverse(name, args=[preview.id]) for name in ("enter_preview", "file_report"))
        build = None if in_step else previews.follow(preview)
        return cls(preview, build, preview.is_streamed or in_step, *addresses)

    @classmethod
    def of_guest(cls, preview: Preview, secret: str) -> "Pane":
        addresses = (reverse(name, args=[secret]) for name in ("shared_preview", "guest_report"))
        return cls(preview, previews.follow(preview), preview.is_streamed, *addresses)

    @cached_property
    def receipt(self) -> str:
        """Empty while there is nothing to play."""
        preview = self.preview
        if self.is_streamed:
            tree = previews.shown_tree(preview)
            return receipt_for(preview, tree.id) if tree else ""
        # Two trees can build the same files. Any will do, if it is always the same one.
        built = preview.project.artifacts.filter(files=preview.files).order_by("id").first()
        return receipt_for(preview, built.tree) if built and preview.is_site else ""

    @property
    def window(self) -> tuple[int, int]:
        project = self.preview.project
        with suppress(BadInput):
            return project.game_engine.window(project.tree_at(self.preview.commit))
        return USUAL_WINDOW


def page_of(preview: Preview) -> str:
    """Where a member plays it."""
    if preview.task_id:
        query = {"candidate": preview.pin} if preview.pin else {}
        return reverse("play_task", args=[preview.task_id], query=query)
    query = {"revision": preview.pin} if preview.pin else {}
    return reverse("play", args=[preview.project_id], query=query)
