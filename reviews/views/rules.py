"""The page on which administrators tune the rules."""

from inspect import getdoc

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.viewer import for_administrators, viewer_of
from reviews.models import Protection, RuleSetting
from tfcore.rules import RULES


class _ChoiceForm(forms.Form):
    workspaces = forms.CharField(
        max_length=300, initial="*", help_text="A pattern of workspace names, such as prod/*."
    )


class SettingForm(_ChoiceForm):
    rule = forms.ChoiceField(choices=[(name, name) for name in sorted(RULES)])
    level = forms.ChoiceField(label="Severity", choices=RuleSetting.LEVELS)
    field_order = ("rule", "level")


class ProtectionForm(_ChoiceForm):
    resources = forms.CharField(
        max_length=300,
        help_text="An address, a module or a type, such as aws_db_instance or module.core.",
    )
    field_order = ("resources",)


@for_administrators
def rule_settings(request: HttpRequest) -> HttpResponse:
    viewer = viewer_of(request)
    is_protection = "protect" in request.POST
    setting = SettingForm(None if is_protection else request.POST or None, prefix="setting")
    protection = ProtectionForm(request.POST if is_protection else None, prefix="protection")
    saved: RuleSetting | Protection | None = None
    if setting.is_valid():
        values = {"level": setting.cleaned_data.pop("level"), "set_by": viewer.name}
        saved, _ = RuleSetting.objects.update_or_create(values, **setting.cleaned_data)
    elif protection.is_valid():
        values = {"set_by": viewer.name}
        saved, _ = Protection.objects.update_or_create(values, **protection.cleaned_data)
    if saved:
        messages.success(request, f"From the next plan on, {saved}.")
        return redirect("rules")
    context = {
        "setting_form": setting,
        "protection_form": protection,
        "settings": RuleSetting.objects.order_by("rule", "workspaces"),
        "protections": Protection.objects.order_by("workspaces", "resources"),
        "rules": [(name, getdoc(rule)) for name, rule in sorted(RULES.items())],
    }
    return render(request, "reviews/rules.html", context)


@for_administrators
@require_POST
def remove_choice(
    request: HttpRequest, model: type[RuleSetting | Protection], choice_id: int
) -> HttpResponse:
    choice = get_object_or_404(model, pk=choice_id)
    choice.delete()
    messages.success(request, f"Removed: {choice}.")
    return redirect("rules")
