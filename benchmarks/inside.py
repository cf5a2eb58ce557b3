"""Measurements that need the worker's own process. It prints one JSON line.

python -m benchmarks.inside one-more | poll
"""

import json
import sys
import time
from collections import Counter
from typing import Any

from tfportal.startup import start


def one_more() -> dict[str, Any]:
    """The job that reads a version which is listed, with its download done beforehand."""
    from inventory import jobs
    from inventory.models import Source, Workspace
    from inventory.stores import open_store
    from inventory.stores.s3 import S3Store
    from inventory.sync import listing

    source = Source.objects.get()
    listing.poll(source)
    workspace, store = Workspace.objects.get(), open_store(source)
    content = store.read(store.history(workspace.key)[-1])
    S3Store.read = lambda *_: content  # type: ignore[method-assign]
    started = time.perf_counter()
    jobs.read(workspace.pk)
    return {"seconds": time.perf_counter() - started}


def poll() -> dict[str, Any]:
    from inventory import jobs
    from inventory.models import Source
    from inventory.stores.aws import client

    calls = Counter[str]()
    client("s3").meta.events.register(
        "before-call.s3", lambda model, **_: calls.update([model.name])
    )
    started = time.perf_counter()
    jobs.poll(Source.objects.get().pk)
    return {"seconds": time.perf_counter() - started, "calls": calls}


if __name__ == "__main__":
    start()
    print(json.dumps({"one-more": one_more, "poll": poll}[sys.argv[1]]()))
