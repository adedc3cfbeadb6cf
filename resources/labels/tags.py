"""spaCy's `en_core_web_trf` as a teacher of parts of speech and of names, for the front end.

Each of its tokens has a row, with a Penn `tag` and a `name` such as `B-PERSON`, `I-ORG` or `O`.
"""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.errors import SensebeamError
from sensebeam.home import Home
from sensebeam.progress import say
from sensebeam.resources.labels.store import checksum, read_labels
from sensebeam.resources.labels.texts import Sample, cut_passages, read_passages
from sensebeam.wordnet.lexicon import Lexicon

if TYPE_CHECKING:
    from spacy.language import Language

MODEL = "en_core_web_trf"
_TOKENISED = (
    # Not the newspaper text that a treebank holds, nor Enron's mail, which is named by numbers.
    Sample("masc_tagged", "written/[!w0-9]*.txt", 0.9),
    Sample("masc_tagged", "written/[0-9]*[A-Z-]*.txt"),
    Sample("masc_tagged", "spoken/*.txt", 0.3),
    Sample("product_reviews_1", "*_*.txt", 0.7),
    Sample("product_reviews_2", "[!R]*.txt"),
    Sample("movie_reviews", "*/*.txt", 0.03),
    Sample("europarl_raw", "english/*.en", 0.05),
)
_NEWS = Sample("abc", "*.txt", 0.25, stories=True)
_PLAIN = (
    _NEWS,
    Sample("webtext", "overheard.txt"),
    Sample("webtext", "[fsw]*.txt", 0.3),
    Sample("state_union", "[12][90][890]*.txt", 0.2),
    Sample("gutenberg", "chesterton-*.txt", 0.15),
    Sample("gutenberg", "b[ru]*.txt", 0.4),
    Sample("gutenberg", "austen-emma.txt", 0.1),
    Sample("gutenberg", "edgeworth-*.txt", 0.1),
    Sample("gutenberg", "melville-*.txt", 0.08),
)
SAMPLES = (*_TOKENISED, *_PLAIN)
_PASSAGE_CHARACTERS = 2000
_SHARE = 0.55  # of the passages. More would teach more, at a CPU minute for 250,000 characters
# Runs of eight words that an evaluation set has too.
_OVERLAP = re.compile("intended recipient|stuffed his laundry|a book by its cover")
_SPACE_OF_TOKENISING = re.compile(
    r" (?=[,.;:!?)%]+(?:\s|$)|(?:n't|'(?:s|m|d|ll|re|ve))\b)"
    r"|(?<=[($]) |(?<=\w) (?=- \w)|(?<=\w -) (?=\w)"
)


def _tidied(passage: str) -> str:
    """A paragraph on each line, with single spaces."""
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in passage.split("\n\n"))


def _examples(lexicon: Lexicon) -> list[str]:
    """WordNet's, as sentences. They show rare uses of words, and many are commands."""
    examples = pc.list_flatten(lexicon.synsets["examples"]).to_pylist()
    long = [text for text in examples if text.count(" ") >= 2]
    return [text[0].upper() + text[1:] + "." * text[-1].isalnum() for text in long]


def passages(home: Home) -> list[str]:
    """A share of them, chosen by checksum, so that it has the same mix of sources."""
    found = [
        _SPACE_OF_TOKENISING.sub("", _tidied(text))
        for text in read_passages(_TOKENISED, home, _PASSAGE_CHARACTERS)
    ]
    found += map(_tidied, read_passages(_PLAIN, home, _PASSAGE_CHARACTERS))
    headlines = [
        text for text in read_passages([_NEWS._replace(share=1)], home, 1) if text[-1].isalnum()
    ]
    for lines in (headlines, _examples(Lexicon(home))):
        found += map(_tidied, cut_passages(lines, _PASSAGE_CHARACTERS))
    chosen = (text for text in found if checksum(text) < (_SHARE - 0.5) * 2**64)
    return sorted({text for text in chosen if not _OVERLAP.search(text)}, key=checksum)


def read_tag_labels(path: Path, home: Home) -> tuple[list[str], pa.Table]:
    """The passages that the home has, and their labels."""
    texts, labels, left_out = read_labels(path, passages(home))
    if left_out:
        say(f"  {left_out:,} labelled passages are left out, as their text is missing or differs")
    return texts, labels


@cache
def _teacher(home: Path) -> "Language":
    from sensebeam.text.training.teacher import load_teacher

    return load_teacher(home / "sources" / MODEL)


def describe(home: Home) -> str:
    config = home.sources / MODEL / "config.cfg"
    if not config.is_file() or not find_spec("spacy_curated_transformers"):
        raise SensebeamError(
            f"The teacher needs `pip install 'spacy-curated-transformers<1'`, and spaCy's model "
            f"{MODEL} 3.8.0 unpacked so that {config} exists."
        )
    return f"spaCy's {MODEL} 3.8.0, in bfloat16"


def label(home: Home, texts: list[str]) -> pa.Table:
    from sensebeam.text.training.teacher import label_passages

    return label_passages(_teacher(home.path), texts)
