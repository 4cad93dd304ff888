"""Models, media providers, and what they may cost."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from services.assets.catalog import providers_of
from services.providers.catalog import EFFORTS, PROVIDERS

PROVIDER_CHOICES = [(name, provider.title) for name, provider in PROVIDERS.items()]
KEY_DROPPED = _(
    "The stored key was for another provider or address, so it was dropped. Enter this one's key."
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

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.initial.get("has_key"):
            locked = self.initial["locked"]
            hint = _("A key is set.") if locked else _("A key is set. Leave empty to keep it.")
            self.fields["key"].widget.attrs["placeholder"] = hint
            self.fields["key"].help_text = _("It is dropped if the provider or address changes.")

    def clean(self) -> None:
        """A key of None keeps the stored one."""
        data = self.cleaned_data
        data["key"] = data.get("key") or ("" if data["remove_key"] else None)
        del data["remove_key"]


class PriceForm(forms.Form):
    provider = forms.ChoiceField(label=_("Provider"), choices=PROVIDER_CHOICES)
    model = forms.CharField(label=_("Model"))
    input = forms.DecimalField(label=_("Input"), min_value=0)
    cached = forms.DecimalField(label=_("Cached input"), min_value=0, required=False)
    output = forms.DecimalField(label=_("Output"), min_value=0)


class MediaForm(ModelForm):
    effort = None  # type: ignore[assignment]
    price = forms.DecimalField(
        label=_("Dollars a request"),
        help_text=_("Needed wherever a budget or a spending limit applies."),
        required=False,
        decimal_places=6,
    )

    def __init__(self, kind: str, *arguments: Any, **options: Any) -> None:
        options["auto_id"] = f"{kind}-%s"
        super().__init__(*arguments, **options)
        choices = [(name, provider.title) for name, provider in providers_of(kind).items()]
        self.fields["provider"] = forms.ChoiceField(label=_("Provider"), choices=choices)
        for name in ("model", "url"):
            self.fields[name].help_text = _("Leave empty for the provider's own.")


class LimitForm(forms.Form):
    dollars = forms.DecimalField(
        label=_("Monthly limit in US dollars"),
        help_text=_("Leave empty for none. With a limit, a model with no known price is not used."),
        min_value=0,
        decimal_places=2,
        required=False,
    )
