from django.conf import settings
from django.db import models


class Role(models.TextChoices):
    VIEWER = "viewer"
    CI = "ci", "CI"
    APPROVER = "approver"
    ADMIN = "admin"


class Grant(models.Model):
    """A person's role in the workspaces whose names match a pattern."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="grants")
    role = models.CharField(max_length=10, choices=Role)
    pattern = models.CharField(max_length=200, default="*")

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["user", "role", "pattern"], name="grant_once"),
        )

    def __str__(self) -> str:
        return f"{self.role} of {self.pattern}"


class Handle(models.Model):
    """What a CI system calls a person, in lower case."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="handles")
    name = models.CharField(max_length=200)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["name", "user"], name="handle_once"),)

    def __str__(self) -> str:
        return self.name


class Token(models.Model):
    """An API credential. Only its hash is kept."""

    name = models.CharField(max_length=100)
    role = models.CharField(max_length=10, choices=Role)
    pattern = models.CharField(max_length=200, default="*")
    # The person for whom it acts, and who therefore cannot approve what it submits.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class SignInLink(models.Model):
    """Signs one person in, once. Only its hash is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"link for {self.user}"
