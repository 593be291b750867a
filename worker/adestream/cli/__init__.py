"""The `adestream` command. A subcommand's module is imported only when it runs, which keeps start-up short."""

from importlib import import_module

import click

from adestream.errors import AdestreamError

COMMANDS = ("extract", "worker", "publish", "replay", "demo", "broker", "train", "evaluate", "compare")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except AdestreamError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="adestream")
def main() -> None:
    """Turn adverse drug event narratives into structured records."""
