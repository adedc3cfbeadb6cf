"""Options that several commands share."""

import dataclasses
import functools
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from sensebeam.errors import SensebeamError, refuse_url
from sensebeam.methods import Option, method_specs
from sensebeam.options import FRONT_ENDS, METHOD_OPTIONS, METHODS, TRAINING_OPTIONS, Options

Command = Callable[..., None]


class LocalPath(click.Path):
    """The type of every parameter that takes a path but no URL."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            refuse_url(value)
        except SensebeamError as error:
            self.fail(str(error), param, ctx)
        return super().convert(value, param, ctx)


EXISTING_FILE = LocalPath(exists=True, dir_okay=False, path_type=Path)


def _to_home(context: click.Context, parameter: click.Parameter, path: str | None) -> Any:
    from sensebeam.home import Home

    return Home(path)


home_option = click.option(
    "--home",
    type=LocalPath(),
    metavar="DIR",
    callback=_to_home,
    help="Folder of the graph and models. Default: SENSEBEAM_HOME, else your cache folder.",
)
sources_option = click.option(
    "--sources",
    type=LocalPath(exists=True, file_okay=False, path_type=Path),
    envvar="SENSEBEAM_SOURCES",
    help="Folder of sources that you already have. Default: SENSEBEAM_SOURCES.",
)
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace a file that is in the output's place."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_result(result: Any, as_json: bool, text: str) -> None:
    click.echo(json.dumps(result, indent=2) if as_json else text)


def to_bytes(size: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMG]?)(?:I?B)?", size.upper())
    if match and (count := int(float(match[1]) * 1024 ** " KMG".index(match[2] or " "))):
        return count
    raise ValueError("give a size, such as 64K, 500M or 4G.")


def choice(values: tuple[str, ...]) -> click.Choice:
    return click.Choice(values, case_sensitive=False)


def _declared(option: Option) -> Callable[[Command], Command]:
    """An option that a method declares."""
    kind: Any = None
    if option.choices:
        kind = choice(option.choices)
    elif option.least is not None:
        kind = click.IntRange(option.least) if option.default is None else int
    elif option.path:
        kind = LocalPath(exists=True, dir_okay=option.path == "folder", resolve_path=True)
    specs = method_specs().values()
    owner = next(spec for spec in specs if option in spec.options + spec.training_options)
    return click.option(
        option.flag,
        type=kind,
        default=option.default,
        is_flag=option.default is False,
        multiple=option.default == (),
        help=f"{owner.name}: {option.help}",
    )


LEXICON_OPTIONS = [
    click.option(
        "--lexicon",
        type=LocalPath(),
        metavar="NAME|FILE",
        help="Another wordnet than 3.0: oewn, a WN-LMF file, or a table of your own terms.",
    ),
    click.option("--language", metavar="CODE", help="The text's, such as es. Default: English."),
]
_TAGGING = [
    click.option("--method", type=choice(METHODS), default=Options.method, show_default=True),
    click.option(
        "--front-end",
        type=choice(FRONT_ENDS),
        help="What finds words in raw text. Default: fast, or spacy where frames are needed.",
    ),
    click.option("--top-k", type=int, default=1, help="Give a word's K best senses, ranked."),
    click.option("--min-confidence", type=float, default=0.0, help="Leave out less sure tags."),
    click.option(
        "--inventory",
        "inventories",
        multiple=True,
        type=LocalPath(),
        metavar="NAME|FILE",
        help="Add columns: wn30, wn31, ili, gloss, synonyms, hypernym, supersense, or a file of "
        "labels or values. May be repeated.",
    ),
    click.option("--domain", type=LocalPath(), metavar="DIR", help="A model that `adapt` wrote."),
    click.option("--frames", is_flag=True, help="Parse the text and give verbs' frames."),
    click.option("--parts", is_flag=True, help="Add rows for the words inside multiwords."),
    *LEXICON_OPTIONS,
    *(_declared(option) for option in METHOD_OPTIONS.values()),
]


def gathered(
    function: Command, name: str, kind: type, options: Sequence[Callable[[Command], Command]]
) -> Command:
    """Adds the options. The function gets the fields of the dataclass `kind` as one, `name`."""

    @functools.wraps(function)
    def run(**arguments: Any) -> None:
        chosen = {field.name: arguments.pop(field.name) for field in dataclasses.fields(kind)}
        function(**{name: kind(**chosen)}, **arguments)

    return with_options(run, options)


def with_options(function: Command, options: Sequence[Callable[[Command], Command]]) -> Command:
    for option in reversed(options):
        function = option(function)
    return function


def lexicon_options(function: Command) -> Command:
    """Adds --lexicon and --language. The function gets that lexicon's `home`."""

    @functools.wraps(function)
    def run(home: Any, lexicon: str | None, language: str | None, **arguments: Any) -> None:
        function(home=home.select(lexicon, language), **arguments)

    return with_options(run, LEXICON_OPTIONS)


def tagging_options(function: Command) -> Command:
    """Adds every field of `Options` as an option. The function gets them as `options`."""
    return gathered(function, "options", Options, _TAGGING)


def training_options(function: Command) -> Command:
    """Adds every method's training options."""
    return with_options(function, list(map(_declared, TRAINING_OPTIONS.values())))
