from django import forms
from django.utils.translation import gettext_lazy as _

from services.providers.catalog import EFFORTS
from services.tasks.budgets import DEFAULT_DOLLARS, Budget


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
    dollars = forms.DecimalField(
        label=_("US dollars"),
        decimal_places=2,
        required=False,
        widget=forms.NumberInput({"placeholder": DEFAULT_DOLLARS}),
    )
    effort = forms.ChoiceField(
        label=_("Reasoning effort"),
        choices=[("", _("As set for each role")), *((effort, effort) for effort in EFFORTS)],
        required=False,
    )
