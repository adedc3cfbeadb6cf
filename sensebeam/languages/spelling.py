"""Looser spellings of a word, by which it is found where its lemma is not."""

import re
import unicodedata
from functools import lru_cache

_MARKS = re.compile("[\u0300-\u036f\xad]")
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae"})
_WORD = re.compile(r"[^\W_]+")
# These endings are those of the Romance languages.
_GENDER_AND_NUMBER = re.compile(r"(?<=...)(?:h?[aeio]s?|[sx])$")
_PARTICIPLE = re.compile(r"(.{3,})(?:[ai]d[ao]s?|[aiu]t[aeio]|ée?s?)")
_VERB = re.compile(r"(.{3,}?)(?:[aei]re?|i?[ae]ndo|i?[aei]mos?|ent|[ae]n|[aeio]s?|i?[óò])")
# Lists cite a pronominal verb with its pronoun, and lemmatisers without.
_PRONOUNS = {
    "ca": (r"^([^_]+)(?:-se|'s)(?=_|$)", r"\1"),
    "es": (r"^([^_]+r)se(?=_|$)", r"\1"),
    "fr": (r"^(?:se_|s')(.)", r"\1"),
    "it": (r"^([^_]+r)si(?=_|$)", r"\1e"),
    "pt": (r"^([^_]+)-se(?=_|$)", r"\1"),
}
ROMANCE = _PRONOUNS.keys()


def unaccented(word: str) -> str:
    """In lower case too."""
    if word.isascii():
        return word.lower()
    return _MARKS.sub("", unicodedata.normalize("NFD", word.lower())).translate(_LIGATURES)


def words_of(text: str) -> list[str]:
    return _WORD.findall(unaccented(text))


@lru_cache(1 << 17)
def stem(text: str) -> str:
    """Of each word, joined with nothing between, so that tokens' stems add up to a multiword's."""
    return "".join(_GENDER_AND_NUMBER.sub("", word) for word in words_of(text))


def without_pronoun(verb: str, language: str) -> str:
    return re.sub(*_PRONOUNS[language], verb) if language in _PRONOUNS else verb


def verb_root(word: str, participle: bool = False) -> str | None:
    """Of a regular form, or with `participle` of a past participle alone."""
    found = _PARTICIPLE.fullmatch(word) or (not participle and _VERB.fullmatch(word))
    return unaccented(found[1]) if found else None
