from django import forms
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError

from accounts.credentials import TOKEN_DAYS
from accounts.models import Role


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    pattern = forms.CharField(
        label="Workspaces",
        max_length=200,
        initial="*",
        help_text="A pattern of workspace names, such as prod/*.",
    )


class TokenForm(RoleForm):
    name = forms.CharField(max_length=100)
    days = forms.IntegerField(
        label="Days until it expires", min_value=1, max_value=3650, initial=TOKEN_DAYS
    )
    field_order = ("name",)


class PersonForm(RoleForm):
    username = forms.CharField(label="Name", max_length=150, validators=[User.username_validator])
    field_order = ("username",)

    def clean_username(self) -> str:
        name: str = User.normalize_username(self.cleaned_data["username"])
        if User.objects.filter(username__iexact=name).exists():
            raise ValidationError(f"Someone is called {name} already.")
        return name


class AffiliationForm(forms.Form):
    groups = forms.ModelMultipleChoiceField(
        Group.objects.order_by("name"), required=False, widget=forms.CheckboxSelectMultiple
    )
    handles = forms.CharField(
        required=False,
        help_text="Their names on GitHub or GitLab, separated by spaces. "
        "They cannot approve a plan that one of these wrote.",
    )


class GroupForm(forms.Form):
    name = forms.CharField(max_length=150)


class ProviderGroupsForm(forms.Form):
    names = forms.CharField(
        label="Groups at the provider",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One a line, as the groups claim spells them. Their members belong here.",
    )
