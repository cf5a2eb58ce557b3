"""The `tfportal` command. Its pipeline subcommands load no Django, Celery or boto3."""
