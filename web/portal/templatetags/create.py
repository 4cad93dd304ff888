from django import template

from sandbox.play.frame_rates import RATES
from services.create.starting import target_fps
from services.projects.models import Project

register = template.Library()


@register.simple_tag
def frame_rates(project: Project) -> list[tuple[int, bool]]:
    """Each, with whether it is the target. None for a project that is not played."""
    fps = target_fps(project)
    return [(rate, rate == fps) for rate in RATES] if fps else []
