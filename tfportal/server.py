"""`tfportal serve`: the web server, with a supervised worker beside it."""

import logging
import signal
import subprocess
import sys
import threading
from collections.abc import Callable

from waitress.server import create_server

from tfcore.documents import MAX_BYTES

log = logging.getLogger(__name__)


def _supervise(stopping: threading.Event) -> None:
    while True:
        try:
            _run_worker(stopping)
        except OSError:
            log.exception("The worker cannot be started; trying again.")
        if stopping.wait(1):
            return


def _run_worker(stopping: threading.Event) -> None:
    command = [sys.executable, "-P", "-m", "tfportal.embedded_worker"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as worker:
        while worker.poll() is None:
            if stopping.wait(0.2):
                # Work is safe to interrupt: each step is a transaction.
                worker.kill()
                return
    log.error("The worker exited with code %s; starting another.", worker.returncode)


def serve(host: str, port: int, ready: Callable[[], None]) -> None:
    """Run until interrupted. `ready` is called once the port is open."""
    from tfportal.wsgi import application

    # A request gives up the GIL at every query, and waits this long to get it back from one that
    # renders a page. A writer does that while it holds SQLite's only write lock, so keep it short.
    sys.setswitchinterval(0.0002)
    server = create_server(
        application,
        host=host,
        port=port,
        threads=8,
        ident="",
        max_request_body_size=MAX_BYTES + 1,
        # Past this size waitress would spool a plan, secrets and all, to a file.
        inbuf_overflow=MAX_BYTES + 2,
        clear_untrusted_proxy_headers=False,
    )
    stopping = threading.Event()
    supervisor = threading.Thread(target=_supervise, args=[stopping])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    supervisor.start()
    try:
        ready()
        server.run()
    finally:
        stopping.set()
        supervisor.join()
