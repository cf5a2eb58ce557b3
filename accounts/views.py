from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from accounts import credentials
from accounts.forms import TokenForm
from accounts.models import Role, Token
from accounts.viewer import Right, viewer_of


@login_not_required
@require_GET
@never_cache
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    if user := credentials.spend_link(secret):
        login(request, user)
    elif not request.user.is_authenticated:
        messages.error(request, "That link has been used or has expired.")
        return redirect("sign-in")
    return redirect("overview")


def account(request: HttpRequest) -> HttpResponse:
    user = request.user
    assert isinstance(user, User)
    form_class = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    form = form_class(user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is saved.")
        return redirect("account")
    return render(request, "accounts/account.html", {"form": form})


@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    viewer_of(request).require(Right.ADMINISTER)
    form, secret = TokenForm(request.POST or None, initial={"role": Role.CI}), ""
    if form.is_valid():
        # Or its maker could approve their own plan with it, or approve twice.
        decides = form.cleaned_data["role"] in Right.DECIDE.value
        owner = viewer_of(request).account if decides else None
        secret = credentials.create_token(**form.cleaned_data, owner=owner)
        form = TokenForm(initial={"role": Role.CI})
    live = Token.objects.filter(revoked_at=None).order_by("name")
    return render(request, "accounts/tokens.html", {"form": form, "secret": secret, "tokens": live})


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    viewer_of(request).require(Right.ADMINISTER)
    if Token.objects.filter(id=token_id, revoked_at=None).update(revoked_at=timezone.now()):
        messages.success(request, "The token is revoked.")
    return redirect("tokens")
