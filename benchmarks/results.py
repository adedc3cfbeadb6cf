"""Writes docs/results.md by running the other benchmarks. Run it on an idle machine."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.measure import eval_option
from sensebeam.cli.options.common import home_option
from sensebeam.home import Home

PAGE = Path(__file__).parent.parent / "docs" / "results.md"
INTRODUCTION = """# Results

`python -m benchmarks.results` writes this page. Times are CPU time unless stated, and vary by about a tenth.
`neural` has its default encoder, small, unless another is named.

Settings are chosen on held-out SemCor documents, `semeval2007` (SE07, a part of ALL) and development splits. But `hybrid`'s
inputs were first compared on ALL, in prototypes, so its figures there lean high.
"""  # noqa: E501


class Section(NamedTuple):
    title: str
    command: str  # a module of `benchmarks`, and its arguments
    text: str


SECTIONS = {
    "accuracy": Section(
        "Accuracy",
        "accuracy",
        "F1 on the unified sets (Raganato and others 2017), SemEval-2007's coarse task and the "
        "domains of Koeling and others (2005). The 95% interval on ALL is about a point either "
        "way. Published F1 on ALL: IMS 68.4, SyntagRank 71.7, GlossBERT 77.0, ConSeC 82.0.",
    ),
    "text": Section(
        "Raw text",
        "raw_text",
        "`hybrid`, whose front end was tuned on the dev splits. EWT is the English Web Treebank "
        "(Silveira and others 2014).",
    ),
    "lexicons": Section(
        "Open English WordNet",
        "lexicons",
        "F1 on the instances of ALL that both wordnets can express. The 100 model-labelled "
        "sentences, half for new senses and half for their older rivals, were written first.",
    ),
    "front-end": Section("The front end", "front_end --method hybrid", "Beside spaCy's tagger."),
    "languages": Section(
        "Other languages",
        "languages",
        "F1 with open word lists; settings were fitted on SemEval-2015. Calibration is with lemmas "
        "given, then from raw text. Published with BabelNet's "
        "closed lists, and so not comparable, on the first four sets: SyntagRank 74.1, 70.3, 63.4, "
        "69.0; EWISER 78.8, 83.6, 69.5, 71.8.",
    ),
    "ablation": Section(
        "What hybrid's sources are worth",
        "hybrid_ablation",
        "Ambiguous words of SemCor documents that the ranker never saw, and of SE07. The teacher "
        "learnt from most of those documents, so SemCor's figures lean high.",
    ),
    "corrections": Section(
        "Corrections",
        "corrections",
        "`hybrid`'s accuracy on raw text after 20 corrections a word, simulated from gold keys. "
        "Koeling's domains are scored in four folds, and Senseval-2's lexical sample on its test "
        "set. Only uses that are read as the right word count. Settings were chosen on the "
        "Senseval training sets.",
    ),
    "peers": Section(
        "Beside the peers",
        "peers --tokens 5 --plot docs/peers.svg",
        "One core, warm. sensebeam tags all of ALL's content words and is credited with its "
        "instances; `lesk` tags the instances alone.",
    ),
    "neural": Section(
        "Asking neural for a few words",
        "neural --only lemmas",
        "The rarer the words, the more `--lemmas` saves.",
    ),
    "interfaces": Section(
        "Each interface",
        "sweep",
        "Commands are in wall time. The bare tagger is warm, from strings to Arrow tables. "
        "spaCy's tokeniser is not timed. The other checkout, given by `--against`, is 0.1.0.",
    ),
    "sizing": Section(
        "Sizing a job",
        "sizing --tokens 1000000",
        "For a billion words of JSON Lines, about 6 GB, with reading and writing.",
    ),
    "formats": Section(
        "Input formats",
        "formats",
        "One worker, on a tenth of a million tokens and on a million. Memory is the reader's peak.",
    ),
    "scale": Section(
        "Scaling",
        "scale --small 3 --large 30 --alone 3",
        "Whole commands, in wall time.",
    ),
    "serve": Section(
        "Serving",
        "serve",
        "Sentences of news and speeches. Rates are in wall time; the clients share the machine.",
    ),
    "deploy": Section(
        "From a pack",
        "deploy",
        "From an empty venv to a first tag, in wall time.",
    ),
    "views": Section(
        "Views",
        "reports --rows 40000000 --no-exports",
        "The output is one shard linked many times, so it is read from memory.",
    ),
}


def hardware() -> str:
    processor = Path("/proc/cpuinfo").read_text()
    name = re.findall(r"model name\s*: (.*)", processor)[0]
    return f"{os.cpu_count()} cores of {name}, {'with' if 'vnni' in processor else 'no'} VNNI"


def measure(section: Section, more: list[str], variables: dict[str, str]) -> str:
    command = [sys.executable, "-m", *f"benchmarks.{section.command}".split(), *more]
    tables = subprocess.check_output(command, env=os.environ | variables, text=True)
    method = f"`python -m benchmarks.{section.command}`; {hardware()}."
    return f"{section.title}\n\n{section.text}\n{method}\n{tables}"


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(SECTIONS), multiple=True, help="Keep the other sections.")
@click.option("--other", multiple=True, help="A home with another encoder, for accuracy.")
@click.option("--against", help="Another checkout, for the interfaces.")
@click.option("--against-home", help="A home that it built.")
@eval_option
@home_option
def main(
    only: tuple[str, ...], other: tuple[str, ...], eval_data: Path, home: Home, **compared: str
) -> None:
    flags = [f"--{name.replace('_', '-')}={path}" for name, path in compared.items() if path]
    more = {"accuracy": [str(home.path), *other], "interfaces": flags}
    variables = {"SENSEBEAM_HOME": str(home.path), "SENSEBEAM_EVAL": str(eval_data)}
    written = {text.partition("\n")[0]: text for text in PAGE.read_text().split("\n## ")[1:]}
    for name in only or SECTIONS:
        written[SECTIONS[name].title] = measure(SECTIONS[name], more.get(name, []), variables)
        kept = [written[each.title] for each in SECTIONS.values() if each.title in written]
        PAGE.write_text("\n## ".join([INTRODUCTION, *kept]))


if __name__ == "__main__":
    main()
