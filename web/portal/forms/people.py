"""Invitations, members and tokens."""

from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.utils.translation import gettext_lazy as _

from services.accounts.models import Scope, User
from services.projects.access import is_administrator, visible_projects
from services.projects.models import Role
from services.team.credentials import USUAL_TOKEN_DAYS
from services.team.people import username_for


def role_field(label: Any, choices: Any = Role.choices, **options: Any) -> forms.Field:
    return forms.TypedChoiceField(
        label=label,
        choices=choices,
        coerce=lambda value: Role(int(value)),
        initial=Role.DEVELOPER.value,
        **options,
    )


def project_field(user: User, none: Any) -> forms.Field:
    projects = visible_projects(user).order_by("name").values_list("id", "name")
    return forms.TypedChoiceField(
        label=_("Project"),
        choices=[("", none), *projects],
        coerce=int,
        empty_value=None,
        required=False,
    )


class SignInForm(AuthenticationForm):
    username = forms.CharField(
        label=_("Username or email"),
        max_length=254,
        widget=forms.TextInput(
            {"autocomplete": "username", "autofocus": True, "autocapitalize": "none"}
        ),
    )

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["username"].widget.attrs["maxlength"] = 254  # Django sets that of a name.

    def clean_username(self) -> str:
        return username_for(self.cleaned_data["username"])


class TokenForm(forms.Form):
    name = forms.CharField(
        label=_("Token name"),
        help_text=_("Where it will be used, such as “CI” or “laptop”."),
        max_length=100,
    )
    days = forms.TypedChoiceField(
        label=_("Expires"),
        choices=[
            (7, _("In a week")),
            (30, _("In 30 days")),
            (USUAL_TOKEN_DAYS, _("In 90 days")),
            (365, _("In a year")),
            (0, _("Never")),
        ],
        coerce=int,
        initial=USUAL_TOKEN_DAYS,
        empty_value=USUAL_TOKEN_DAYS,  # type: ignore[arg-type]
        required=False,
    )

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data)
        scopes = [one for one in Scope.choices if one[0] != Scope.METRICS or is_administrator(user)]
        self.fields["scope"] = forms.TypedChoiceField(
            label=_("Scope"),
            choices=scopes,
            initial=Scope.WRITE.value,
            empty_value=Scope.WRITE.value,
            required=False,
        )
        self.fields["project_id"] = project_field(user, _("All of yours"))


class InvitationForm(forms.Form):
    email = forms.EmailField(label=_("Email address"), max_length=254)
    role = role_field(_("Role in that project"))
    administrator = forms.BooleanField(
        label=_("Administrator: manages people and models, and maintains every project"),
        required=False,
    )

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data)
        self.fields["project_id"] = project_field(user, _("None yet"))


class JoinForm(forms.Form):
    username = forms.CharField(
        label=_("Username"),
        help_text=_("Letters, digits and @ . + - _"),
        max_length=150,
        widget=forms.TextInput({"autocomplete": "username", "autofocus": True}),
    )
    password = forms.CharField(
        label=_("Password"),
        help_text=_("At least 8 characters, and not a common one."),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    again = forms.CharField(
        label=_("Password again"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean(self) -> None:
        if self.cleaned_data.get("password") != self.cleaned_data.get("again"):
            raise forms.ValidationError(_("The two passwords differ."))


class MemberForm(forms.Form):
    username = forms.CharField(label=_("Username or email"), max_length=254)
    role = role_field(_("Role"))
