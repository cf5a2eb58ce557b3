from importlib import import_module

import click

# Each is loaded only when it is run, so that a pipeline pays for none of the others.
_COMMANDS = {
    "serve": "tfcli.server.serve:serve",
    "demo": "tfcli.server.serve:demo",
    "sync": "tfcli.server.sync:sync",
    "search": "tfcli.server.search:search",
    "source": "tfcli.server.locations:source",
    "inbox": "tfcli.server.locations:inbox",
    "repository": "tfcli.server.repositories:repository",
    "account": "tfcli.server.live:account",
    "token": "tfcli.server.people:token",
    "user": "tfcli.server.people:user",
    "policy": "tfcli.server.policies:policy",
    "doctor": "tfcli.server.doctor:doctor",
    "backup": "tfcli.server.data:backup",
    "restore": "tfcli.server.data:restore",
    "remask": "tfcli.server.data:remask",
    "prune": "tfcli.server.data:prune",
    "config": "tfcli.server.config:config",
    "audit": "tfcli.server.audit:audit",
    "review": "tfcli.review:review",
    "submit": "tfcli.submit:submit",
    "expect": "tfcli.change_sets:expect",
    "gate": "tfcli.gate:gate",
    "report": "tfcli.report:report",
    "receipts": "tfcli.receipts:receipts",
    "close": "tfcli.change_sets:close",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, _, name = _COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(module), name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tfportal")
def main() -> None:
    """A dashboard for Terraform and OpenTofu states and plans. It only ever reads them."""
