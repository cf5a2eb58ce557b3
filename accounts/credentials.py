"""Issuing and checking tokens and sign-in links."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import timedelta

from django.contrib.auth.models import Group, User
from django.urls import reverse
from django.utils import timezone

from accounts.models import Grant, Role, SignInLink, Token
from accounts.viewer import EVERYWHERE

LINK_LIFETIME = timedelta(hours=1)


def _digest(secret: str) -> str:
    # The secrets are random and long, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(name: str, role: str, pattern: str = EVERYWHERE, owner: User | None = None) -> str:
    secret = f"tfp_{secrets.token_urlsafe(32)}"
    Token.objects.create(name=name, role=role, pattern=pattern, owner=owner, digest=_digest(secret))
    return secret


def find_token(secret: str) -> Token | None:
    live = Token.objects.filter(revoked_at=None).exclude(owner__is_active=False)
    return live.filter(digest=_digest(secret)).select_related("owner").first()


def add_person(username: str, role: str, pattern: str = EVERYWHERE) -> User:
    """Give a role, making the account if need be. A new account has no password."""
    user = User.objects.filter(username=username).first() or User.objects.create_user(username)
    Grant.objects.get_or_create(user=user, role=role, pattern=pattern)
    return user


def affiliate(user: User, groups: Iterable[str] = (), handles: Iterable[str] = ()) -> None:
    user.groups.add(*(Group.objects.get_or_create(name=name)[0] for name in groups))
    for handle in handles:
        user.handles.get_or_create(name=handle.removeprefix("@").lower())


def first_admin() -> User:
    admins = User.objects.filter(
        is_active=True, grants__role=Role.ADMIN, grants__pattern=EVERYWHERE
    )
    return admins.order_by("id").first() or add_person("admin", Role.ADMIN)


def create_link(user: User) -> str:
    """The path of a link that signs `user` in once. Their earlier links stop working."""
    secret = secrets.token_urlsafe(32)
    SignInLink.objects.filter(user=user).delete()
    SignInLink.objects.create(
        user=user, digest=_digest(secret), expires_at=timezone.now() + LINK_LIFETIME
    )
    return reverse("sign-in-link", args=[secret])


def spend_link(secret: str) -> User | None:
    links = SignInLink.objects.filter(digest=_digest(secret), expires_at__gt=timezone.now())
    link = links.filter(user__is_active=True).select_related("user").first()
    # Of two requests at once, only one deletes the row.
    return link.user if link and links.delete()[0] else None
