from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.generic import RedirectView

from services.accounts.credentials import redeem_sign_in_code


def sign_in_link(request: HttpRequest, code: str) -> HttpResponse:
    if user := redeem_sign_in_code(code):
        login(request, user)
    return redirect("/")


urlpatterns = [
    path("sign-in/<str:code>/", sign_in_link, name="sign_in_link"),
    path("projects/<int:project_id>/", RedirectView.as_view(url="/"), name="project"),
    path("tasks/<int:task_id>/", RedirectView.as_view(url="/"), name="task"),
]
