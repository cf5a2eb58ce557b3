"""The `tfportal` command. Its pipeline subcommands load no Django, Celery or boto3."""

import atexit
import gc

# Reading a state or a plan makes millions of values, and none of them form cycles.
gc.set_threshold(200_000, 20, 20)
atexit.register(gc.freeze)  # Nor is it worth searching them as the process ends.
