import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from tfcli.server import django_loaded
from tfportal.datadir import data_dir

host_option = click.option(
    "--host", default="127.0.0.1", show_default=True, help="To serve others, also set TFPORTAL_URL."
)
port_option = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)


@click.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@host_option
@port_option
@click.option("--or-demo", is_flag=True, help="With no source given or stored, run the demo.")
def serve(sources: tuple[str, ...], host: str, port: int, or_demo: bool) -> None:
    """Add the sources, then run the web server, the worker and the schedule.

    \b
      tfportal serve s3://bucket/prefix
    """
    with django_loaded(), _only_server("serve.lock"):
        from inventory.models import Source
        from inventory.sources import add_location

        for text in sources:
            add_location(Source, text)
        if or_demo and not Source.objects.exists():
            os.execv(
                sys.executable,
                [sys.executable, "-P", "-m", "tfcli", "demo", f"--host={host}", f"--port={port}"],
            )
        _run(host, port)


@click.command()
@host_option
@port_option
def demo(host: str, port: int) -> None:
    """Serve a recorded estate, in a data folder of its own. It is made anew each time."""
    data_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = data_dir() / "demo"
    with _only_server("demo.lock"):
        shutil.rmtree(folder, ignore_errors=True)
        os.environ.update(
            TFPORTAL_DATA_DIR=str(folder), TFPORTAL_DEMO="1", DATABASE_URL="", REDIS_URL=""
        )
        click.echo("Playing the recorded scenarios…", err=True)
        with django_loaded():
            from tfportal.demo.estate import build

            build(folder / "states")
            _run(host, port)


@contextmanager
def _only_server(lock_name: str) -> Iterator[None]:
    """Each takes its worker for the only one. The lock ends with the process, however it dies."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(data_dir() / lock_name).acquire(timeout=2)
    except Timeout:
        raise click.ClickException(
            f"tfportal is already running on {data_dir()}. Stop it, or set TFPORTAL_DATA_DIR to "
            "another folder. To add a source to it, run `tfportal source add`."
        ) from None
    with held:
        yield


def _run(host: str, port: int) -> None:
    from django.conf import settings
    from django.utils import timezone

    from accounts.credentials import invitation
    from inventory.models import Source
    from tfportal import server

    def announce() -> None:
        local = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host  # noqa: S104
        base = settings.PUBLIC_URL or f"http://{local}:{port}"
        click.echo(f"tfportal is running at {base}\n{invitation(base)}")

    Source.objects.update(next_poll_at=timezone.now())
    try:
        server.serve(host, port, announce)
    except OSError as error:
        raise click.ClickException(
            f"{host}:{port} cannot be served: {error.strerror}. Try --port."
        ) from None
    except ValueError:
        raise click.ClickException(f"{host} is not an address of this machine.") from None
