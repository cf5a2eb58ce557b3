"""Subcommands that run beside the database. They import the apps only once Django is loaded."""

from collections.abc import Iterator
from contextlib import contextmanager

import click


@contextmanager
def django_loaded() -> Iterator[None]:
    """Start Django on an up-to-date database, and report its refusals as a command's errors."""
    from django.core.exceptions import ImproperlyConfigured, ValidationError
    from django.db import OperationalError

    from tfportal.startup import start

    try:
        start()
        yield
    except ValidationError as error:
        raise click.ClickException(" ".join(error.messages)) from None
    except OperationalError as error:
        raise click.ClickException(f"The database cannot be used: {error}") from None
    except (ImproperlyConfigured, PermissionError) as error:
        raise click.ClickException(str(error)) from None
