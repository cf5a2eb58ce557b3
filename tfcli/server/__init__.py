"""Subcommands that run beside the database. They import the apps only once Django is loaded."""

from collections.abc import Iterator
from contextlib import contextmanager

import click


@contextmanager
def django_loaded(*, migrated: bool = True) -> Iterator[None]:
    """Start Django on an up-to-date database, and report its refusals as a command's errors."""
    from django.core.exceptions import ImproperlyConfigured, ValidationError
    from django.db import OperationalError

    from tfportal import startup
    from web.outages import outage

    try:
        (startup.start if migrated else startup.load)()
        yield
    except ValidationError as error:
        raise click.ClickException(" ".join(error.messages)) from None
    except OperationalError as error:
        cause, detail = outage(error) or "The database cannot be used.", str(error).split("\n")[0]
        raise click.ClickException(f"{cause} ({detail})") from None
    except BrokenPipeError:
        raise  # Click ends quietly on it.
    except (ImproperlyConfigured, OSError) as error:
        raise click.ClickException(str(error)) from None
