"""The pictures of a candidate."""

from django.http import HttpResponse

from services.tasks.access import task_for
from services.tasks.footage import picture_of
from web.portal.views.base import Request, page


@page
def picture(request: Request, task_id: int, number: int, name: str) -> HttpResponse:
    candidate = task_for(request.user, task_id).candidates.filter(number=number).first()
    return HttpResponse(*picture_of(candidate, name))
