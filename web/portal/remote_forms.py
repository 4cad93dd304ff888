"""The fields that say where a repository is, for an import and for a project's settings."""

from django import forms
from django.utils.translation import gettext_lazy as _

from services.remotes.models import Delivery


class GitForm(forms.Form):
    git_url = forms.CharField(
        label=_("Git URL"),
        required=False,
        widget=forms.TextInput({"placeholder": "https://example.com/team/game.git"}),
    )
    branch = forms.CharField(
        label=_("Branch"), help_text=_("Leave empty for the default branch."), required=False
    )
    token = forms.CharField(
        label=_("Access token"),
        help_text=_("For a private repository, and for pushing. It is never shown again."),
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    username = forms.CharField(
        label=_("User name"),
        help_text=_("Only if the host wants one. GitHub and GitLab do not."),
        required=False,
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    delivery = forms.ChoiceField(
        label=_("When a change is accepted"),
        choices=[("", _("Keep it in Playproof: the project is a copy")), *Delivery.choices],
        required=False,
    )
    allow_local = forms.BooleanField(
        label=_("Let submodules and Git LFS reach the server's own network"), required=False
    )


class RemoteForm(GitForm):
    delivery = forms.ChoiceField(label=_("When a change is accepted"), choices=Delivery.choices)
