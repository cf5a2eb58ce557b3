import click
from click.shell_completion import shell_complete


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that lets a shell complete commands.

    Put one of these lines in ~/.bashrc, ~/.zshrc (after compinit) or config.fish.

    \b
    Examples:
      eval "$(tfportal completion bash)"
      eval "$(tfportal completion zsh)"
      tfportal completion fish | source
    """
    root = context.find_root().command
    shell_complete(root, {}, "tfportal", "_TFPORTAL_COMPLETE", f"{shell}_source")
