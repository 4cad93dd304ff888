"""Importing a project, and its settings."""

from django import forms
from django.utils.translation import gettext_lazy as _

from services.projects.models import Role
from services.remotes.models import Delivery, Judging
from services.webhooks.models import Topic
from web.portal.forms.people import role_field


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
    judging = forms.ChoiceField(
        label=_("Open pull requests on GitHub"),
        help_text=_("Each gets a commit status and one comment. No model is used."),
        choices=Judging.choices,
        required=False,
    )


class ImportForm(GitForm):
    archive = forms.FileField(
        label=_("Zip file"),
        help_text=_("The game's folder, zipped. It may lie in a subfolder."),
        required=False,
        widget=forms.FileInput({"accept": ".zip,application/zip"}),
    )
    name = forms.CharField(
        label=_("Project name"),
        help_text=_("Leave empty to name it after the zip or the repository."),
        max_length=100,
        required=False,
    )
    root = forms.CharField(required=False)


class PolicyForm(forms.Form):
    approver_role = role_field(
        _("Who may approve"),
        [(Role.DEVELOPER, _("Developers and maintainers")), (Role.MAINTAINER, _("Maintainers"))],
    )
    most_jobs = forms.IntegerField(
        label=_("Jobs at once"),
        help_text=_("Leave empty for no limit. Projects take turns either way."),
        min_value=1,
        required=False,
    )
    allow_self_approval = forms.BooleanField(
        label=_("People may approve their own tasks"), required=False
    )
    allow_auto_approval = forms.BooleanField(
        label=_("Auto approval: whoever may approve their own task may skip the clicks"),
        required=False,
    )
    allow_auto_commands = forms.BooleanField(
        label=_("Tasks with auto approval may run commands in the sandbox unasked"), required=False
    )


class WebhookForm(forms.Form):
    url = forms.CharField(
        label=_("Address"),
        help_text=_("Stored encrypted. Only its host is shown again."),
        widget=forms.URLInput({"placeholder": "https://example.com/hooks/playproof"}),
    )
    topics = forms.MultipleChoiceField(
        label=_("Send when"),
        choices=Topic.choices,
        initial=Topic.values,
        widget=forms.CheckboxSelectMultiple,
    )
    allow_local = forms.BooleanField(
        label=_("Allow an address on the server's own network"), required=False
    )
