from pathlib import Path
from typing import Any

import click

from sensebeam.cli.options.common import (
    EXISTING_FILE,
    LocalPath,
    home_option,
    json_option,
    overwrite_option,
    print_result,
    sources_option,
    tagging_options,
)
from sensebeam.cli.options.scoring import details_option, wordnet_option
from sensebeam.errors import SensebeamError
from sensebeam.options import Options

SEMCOR_BLIND = "semcor-blind"


@click.command()
@click.argument("data", type=LocalPath(path_type=Path))
@click.option(
    "--gold",
    type=EXISTING_FILE,
    help="The key of right senses. Default: NAME.gold.key.txt beside NAME.data.xml.",
)
@click.option("--raw", is_flag=True, help="Tag the set's tokens, joined by spaces, as raw text.")
@click.option(
    "--answers",
    "answers_path",
    type=LocalPath(dir_okay=False, path_type=Path),
    help="Write the answers to this key file.",
)
@overwrite_option
@click.option(
    "--compare",
    type=EXISTING_FILE,
    multiple=True,
    help="Another system's answers, for McNemar's test. May be repeated.",
)
@wordnet_option
@details_option
@json_option
@tagging_options
@sources_option
@home_option
def command(
    data: Path,
    gold: Path | None,
    raw: bool,
    answers_path: Path | None,
    overwrite: bool,
    compare: tuple[Path, ...],
    wordnet: str | None,
    details: bool,
    as_json: bool,
    options: Options,
    sources: Path | None,
    home: Any,
) -> None:
    """Tag an evaluation set and score the answers.

    DATA is unified XML, the all-words XML of Senseval-2, Senseval-3 or SemEval-2007, Koeling's
    sentences, a lexical sample (with --model), or `semcor-blind` for Hawkins's blind files.
    """
    from sensebeam.evaluation.reports import evaluate_set
    from sensebeam.evaluation.tables import format_report
    from sensebeam.research.semcor_blind import evaluate_semcor_blind
    from sensebeam.resources.destinations import check_destination
    from sensebeam.resources.tagged.evaluation_sets import map_key, open_evaluation_set
    from sensebeam.resources.tagged.keys import read_answers_to, write_answers
    from sensebeam.resources.wordnets.versions import Versions
    from sensebeam.tagger import Tagger

    blind = str(data).lower() == SEMCOR_BLIND
    if not blind and not data.exists():
        raise SensebeamError(f"{data} does not exist. Name an evaluation set, or {SEMCOR_BLIND}.")
    if answers_path:
        keys = [gold, *compare, *data.parent.glob("*.gold.key.txt")]
        check_destination(
            answers_path, [data, options.model, *options.files, *keys], overwrite=True
        )
    versions = Versions(home, sources)
    if blind:
        _refuse(SEMCOR_BLIND, gold=gold, wordnet=wordnet, model=options.model, raw=raw)
        _refuse(SEMCOR_BLIND, lexicon=options.lexicon, language=options.language)
        result = evaluate_semcor_blind(home, options)
    elif options.model:
        _refuse("--model", raw=raw, wordnet=wordnet)
        from sensebeam.methods.lexical_sample.evaluation import evaluate_sample
        from sensebeam.resources.tagged.lexical_samples import read_test_examples

        result = evaluate_sample(Tagger(home, options), *read_test_examples(data, gold))
    else:
        test = open_evaluation_set(data, gold, versions, wordnet)
        result, wordnet = evaluate_set(Tagger(home, options), test, raw), test.wordnet
    report = result.report

    def answers_in(path: Path) -> Any:
        key = read_answers_to(path, result.gold)
        return map_key(key, versions.lexicon, wordnet, versions) if wordnet else key

    if compare:
        report["mcnemar"] = [result.compare(str(path), answers_in(path)) for path in compare]
    print_result(report, as_json, format_report(report["method"], report, details or blind))
    if answers_path:
        write_answers(answers_path, result.answers, overwrite)


def _refuse(mode: str, **settings: object) -> None:
    for name, value in settings.items():
        if value:
            raise SensebeamError(f"--{name} does not go with {mode}. Leave it out.")
