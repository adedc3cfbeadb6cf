"""`--workers` and Beam's own options, for the commands that run a pipeline."""

import argparse
import contextlib
import functools
import itertools
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import click

from sensebeam.extras import install_command
from sensebeam.pipelines.runner import Runner, usable_cores
from sensebeam.resources.beam_import import mute_import_warning

_BEAM_ARGS = "sensebeam.beam_args"


@functools.cache
def _beam_parser() -> argparse.ArgumentParser:
    """A parser of all of Beam's options. Only a command line that may have one pays for it."""
    mute_import_warning()
    from apache_beam.options.pipeline_options import PipelineOptions

    with contextlib.suppress(ImportError, AttributeError):  # the latter when Dask is missing
        import apache_beam.runners.dask.dask_runner  # noqa: F401

    parsers: list[argparse.ArgumentParser] = []
    PipelineOptions([]).get_all_options(add_extra_args_fn=parsers.append)
    parsers[0].exit_on_error = False
    return parsers[0]


def _unknown(*arguments: str) -> list[str]:
    try:
        return _beam_parser().parse_known_args(arguments)[1]
    except argparse.ArgumentError as error:
        raise click.UsageError(str(error)) from None


def _takes_value(name: str) -> bool:
    with contextlib.suppress(click.UsageError):  # "0" is not a value that it accepts
        return not _unknown(name, "0")
    return True


def _check(beam_args: list[str], own: list[str]) -> None:
    """Refuses what the chosen runner would not understand, since Beam would pass over it."""
    unknown = _unknown(*beam_args)
    engine = Runner(beam_args=tuple(beam_args)).engine
    if engine == "dask" and not find_spec("distributed"):
        raise click.UsageError(f"DaskRunner needs `{install_command('dask')}`.")
    for argument in beam_args:
        name = argument.partition("=")[0]
        if name.startswith("--dask_") and engine != "dask":
            raise click.UsageError(f"{name} needs --runner DaskRunner.")
        if name in ("--direct_num_workers", "--num_workers") and engine == "local":
            raise click.UsageError(f"On this machine, use --workers in place of {name}.")
        # Flink and Spark have options that only their job servers know.
        if argument in unknown and not (engine == "portable" and "=" in argument):
            raise click.NoSuchOption(name, possibilities=own)


class _PipelineCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Sets aside Beam's options, with their values, wherever they stand."""
        options = [option for option in self.get_params(ctx) if isinstance(option, click.Option)]
        own = {name: option for option in options for name in option.opts + option.secondary_opts}
        ours, beam_args = [], []
        remaining = iter(args)
        for argument in remaining:
            name, has_value, _ = argument.partition("=")
            if argument == "--":
                ours += [argument, *remaining]
            elif name in own or not name.startswith("--"):
                ours.append(argument)
                if name in own and not (own[name].is_flag or has_value):
                    ours += itertools.islice(remaining, own[name].nargs)
            else:
                if not has_value and _takes_value(name):
                    argument = "=".join([name, *itertools.islice(remaining, 1)])
                beam_args.append(argument)
        if beam_args:
            _check(beam_args, list(own))
        ctx.meta[_BEAM_ARGS] = tuple(beam_args)
        return super().parse_args(ctx, ours)


def pipeline_command(function: Callable[..., None]) -> click.Command:
    """Use in place of `click.command()`. The function gets a `runner`."""

    @functools.wraps(function)
    def run(workers: int | None, **arguments: Any) -> None:
        beam_args = click.get_current_context().meta[_BEAM_ARGS]
        runner = Runner(workers or usable_cores(), beam_args, owns_process=True)
        function(runner=runner, **arguments)

    workers = click.option(
        "--workers",
        type=click.IntRange(1),
        metavar="N",
        help="Processes on this machine. Default: one a core.",
    )
    epilog = "Beam's own options pass through, such as --runner DaskRunner."
    return click.command(cls=_PipelineCommand, epilog=epilog)(workers(run))
