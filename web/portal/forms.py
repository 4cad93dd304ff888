"""The fields that pages ask for. What a value may be is for the services to say."""

from django import forms
from django.utils.translation import gettext_lazy as _

from services.providers.catalog import EFFORTS, PROVIDERS
from services.tasks.budgets import Budget
from web.portal.remote_forms import GitForm

PROVIDER_CHOICES = [(name, provider.title) for name, provider in PROVIDERS.items()]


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


class TaskForm(forms.Form):
    request = forms.CharField(label=_("Request"), widget=forms.Textarea({"rows": 6}))
    goals = forms.CharField(
        label=_("Acceptance goals"),
        help_text=_("Optional. One goal a line; the reviewer checks the change against each."),
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )
    steps = forms.IntegerField(label=_("Steps"), initial=Budget().steps, required=False)
    minutes = forms.IntegerField(label=_("Minutes"), initial=Budget().minutes, required=False)
    dollars = forms.DecimalField(label=_("US dollars"), decimal_places=2, required=False)
    effort = forms.ChoiceField(
        label=_("Reasoning effort"),
        choices=[("", _("As set for each role")), *((effort, effort) for effort in EFFORTS)],
        required=False,
    )


class ModelForm(forms.Form):
    provider = forms.ChoiceField(label=_("Provider"), choices=PROVIDER_CHOICES)
    model = forms.CharField(label=_("Model"), required=False)
    url = forms.CharField(
        label=_("Server address"),
        help_text=_("Leave empty for the provider's own. Ollama: http://localhost:11434/v1"),
        required=False,
    )
    key = forms.CharField(
        label=_("API key"),
        help_text=_("Stored encrypted, and never shown again."),
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    effort = forms.ChoiceField(
        label=_("Reasoning effort"),
        choices=[("", _("The model's default")), *((effort, effort) for effort in EFFORTS)],
        required=False,
    )
    allow_http = forms.BooleanField(
        label=_("Allow plain HTTP to this server, on a network that I trust"), required=False
    )
    remove_key = forms.BooleanField(label=_("Remove the stored key"), required=False)


class PriceForm(forms.Form):
    provider = forms.ChoiceField(label=_("Provider"), choices=PROVIDER_CHOICES)
    model = forms.CharField(label=_("Model"))
    input = forms.DecimalField(label=_("Input"), min_value=0)
    cached = forms.DecimalField(label=_("Cached input"), min_value=0, required=False)
    output = forms.DecimalField(label=_("Output"), min_value=0)
