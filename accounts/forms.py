from django import forms

from accounts.models import Token


class TokenForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Token
        fields = ("name", "role", "pattern")
        labels = {"pattern": "Workspaces"}
        help_texts = {"pattern": "A pattern of workspace names, such as prod/*."}
