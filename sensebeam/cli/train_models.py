from pathlib import Path
from typing import Any

import click

from sensebeam.cli.options.common import (
    LocalPath,
    choice,
    home_option,
    lexicon_options,
    sources_option,
    training_options,
)
from sensebeam.cli.options.runner import pipeline_command
from sensebeam.options import METHODS


@pipeline_command
@click.option(
    "--method",
    "methods",
    type=choice(METHODS),
    multiple=True,
    help="May be repeated. Default: every method but neural.",
)
@click.option(
    "--corpus",
    "corpora",
    type=LocalPath(exists=True, path_type=Path),
    multiple=True,
    help="Your sense-tagged files or corrections, learnt with SemCor from now on. May be repeated.",
)
@click.option("--semcor-only", is_flag=True, help="Drop the corpora that were added before.")
@training_options
@sources_option
@lexicon_options
@home_option
def command(methods: tuple[str, ...], **settings: Any) -> None:
    """Train the methods' models on SemCor. What is current is not trained again."""
    from sensebeam.pipelines.train_models import train_models, training_job
    from sensebeam.progress import say
    from sensebeam.start_up import collect_seldom

    collect_seldom()
    job = training_job(**settings)
    train_models(job, methods)
    say(f"The models in {job.home.path} are current.")
