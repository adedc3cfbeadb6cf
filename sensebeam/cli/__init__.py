"""The `sensebeam` command. Each module here holds one subcommand, as `command`.

A command imports what is heavy only when it runs, so that `--help` is instant.
"""

import pkgutil
from importlib import import_module
from typing import Any

import click

from sensebeam.errors import SensebeamError
from sensebeam.extras import lacking


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(__path__)
        names = (module.name for module in modules if not module.ispkg)
        return [name.replace("_", "-") for name in names if name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (SensebeamError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except ModuleNotFoundError as error:
            if cause := lacking(error.name or str(error)):
                raise click.ClickException(str(cause)) from None
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sensebeam")
def main() -> None:
    """Put WordNet senses on English text. Start with `sensebeam setup`."""
