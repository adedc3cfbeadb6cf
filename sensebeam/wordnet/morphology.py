"""WordNet's morphology: the entries that an inflected form can belong to, and the reverse."""

import re
import unicodedata
from collections import defaultdict
from functools import cached_property
from itertools import filterfalse, product

from sensebeam.languages.entries import EntryFinder
from sensebeam.options import ENGLISH
from sensebeam.wordnet.lexicon import ADVERB, NO_POS, NOUN, VERB, Lexicon, pos_codes

# How a form stands to its lemma. S_FORM is a regular plural or a third person.
BASE, S_FORM, PAST, ING_FORM, GRADED, ODD_PLURAL = range(6)
Forms = list[tuple[str, int]]

# Morphy's rules of detachment, as (ending, replacement), for nouns, verbs, adjectives and adverbs.
_DETACHMENTS = (
    (("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"),
     ("men", "man"), ("ies", "y")),
    (("s", ""), ("ies", "y"), ("es", "e"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"),
     ("ing", "")),
    (("er", ""), ("est", ""), ("er", "e"), ("est", "e")),
    (),
)  # fmt: skip

_JOINT = re.compile(r"([_-])")
_PREPOSITIONS = frozenset({"of", "in", "at", "on", "by", "to", "de", "for", "up", "general"})
_DOUBLES_ITS_END = re.compile(r"(^|[^aeiou]|qu)[aeiou][bdgklmnprt]$")
_CONSONANT_Y = re.compile(r"[^aeou]y$")
_HISSES = ("s", "x", "z", "ch", "sh")
_LONGEST_GRADED = 8
_MONTHS = ("jan", "feb", "apr", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec")
_OTHER_SPELLINGS = {
    ("be", VERB): [("'s", S_FORM), ("'re", BASE), ("'m", BASE)],
    ("have", VERB): [("'ve", BASE)],
    ("not", ADVERB): [("n't", BASE)],
    ("percent", NOUN): [("per_cent", BASE)],
    **{(month, NOUN): [(f"{month}.", BASE)] for month in _MONTHS},
}
_PRONOUNS = {
    "one's": ("my", "your", "his", "her", "its", "our", "their"),
    "oneself": ("myself", "yourself", "himself", "herself", "itself", "ourselves", "themselves"),
}


def _with_s(word: str) -> list[str]:
    if _CONSONANT_Y.search(word):
        return [word[:-1] + "ies"]
    if word.endswith(("o", "ch")):  # pianos and potatoes, stomachs and churches
        return [word + "s", word + "es"]
    return [word + ("es" if word.endswith(_HISSES) else "s")]


def _irregular_kind(form: str, pos: int) -> int:
    if pos != VERB:
        return (S_FORM if form.endswith("s") else ODD_PLURAL) if pos == NOUN else GRADED
    if form.endswith("ing"):
        return ING_FORM
    return BASE if form in ("am", "are") else S_FORM if form[-1] == "s" and form != "was" else PAST


class Morphology:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._exceptions: dict[tuple[str, int], list[str]] = defaultdict(list)
        self._irregular: dict[tuple[str, int], list[str]] = defaultdict(list)
        table = lexicon.exceptions
        columns = (table["form"].to_pylist(), pos_codes(table["pos"]).tolist())
        for form, pos, lemma in zip(*columns, table["lemma"].to_pylist(), strict=True):
            self._exceptions[form, pos].append(lemma)
            if form != lemma:
                self._irregular[lemma, pos].append(form)

    @cached_property
    def _finder(self) -> EntryFinder:
        return EntryFinder(self._lexicon)

    def look_up(self, word: str, pos: int) -> list[int]:
        """The entries of a word as a user types it: `Banks`, `readied`, `gave up`, `cafés`."""
        if self._lexicon.language != ENGLISH:
            entry = self._finder.entry(word, None, pos)
            return [entry] if entry >= 0 and self._lexicon.entry_pos[entry] == pos else []
        plain = unicodedata.normalize("NFKD", "_".join(word.lower().replace("’", "'").split()))
        form = "".join(filterfalse(unicodedata.combining, plain))
        first = _JOINT.split(form)[0]  # a multiword can inflect its first word
        phrases = (lemma + form.removeprefix(first) for lemma in self._lemmas(first, pos))
        found = (self._lexicon.entry(lemma, pos) for lemma in (*self._lemmas(form, pos), *phrases))
        return [entry for entry in dict.fromkeys(found) if entry >= 0]

    def _lemmas(self, form: str, pos: int) -> list[str]:
        """Morphy's, then those whose spelling changes before an ending, which its rules miss."""
        known = [self._lexicon.entry_lemma[entry].as_py() for entry in self.entries(form, pos)]
        stems = (form[:-cut] + end for cut, end in product(range(2, 5), ("", "y", "ie")))
        return known + [stem for stem in stems if form in dict(self._regular_forms(stem, pos))]

    def entries(self, form: str, pos: int) -> list[int]:
        """Exactly Morphy, which training data depend on: the form itself, then its base forms."""
        if pos == NO_POS:
            return []
        bases = self._exceptions.get((form, pos)) or [
            form.removesuffix(ending) + replacement
            for ending, replacement in _DETACHMENTS[pos]
            if form.endswith(ending)
        ]
        found = (self._lexicon.entry(lemma, pos) for lemma in (form, *bases))
        return [entry for entry in dict.fromkeys(found) if entry >= 0]

    def forms(self, lemma: str, pos: int) -> Forms:
        """The lemma and its inflected forms, each with its kind. A multiword's head inflects."""
        forms = [(lemma, BASE), *self._irregular_forms(lemma, pos)]
        parts = _JOINT.split(lemma)  # words and the joints between them, in turn
        if len(parts) == 1:
            return forms + self._regular_forms(lemma, pos) + _OTHER_SPELLINGS.get((lemma, pos), [])
        last = len(parts) - 1
        if pos == NOUN:
            linked = (n - 2 for n in range(2, len(parts), 2) if parts[n] in _PREPOSITIONS)
            heads = {last, next(linked, last)}
        else:
            heads = ({0, last} if parts[-2] == "-" else {0}) if pos == VERB else set()
        for head in sorted(heads):
            word, before, after = parts[head], "".join(parts[:head]), "".join(parts[head + 1 :])
            inflected = self._irregular_forms(word, pos) + self._regular_forms(word, pos)
            forms += [(before + form + after, kind) for form, kind in inflected]
        for generic in _PRONOUNS.keys() & parts:
            pronouns = _PRONOUNS[generic]
            forms += [
                (form.replace(generic, own), kind) for form, kind in forms for own in pronouns
            ]
        return forms

    def _irregular_forms(self, word: str, pos: int) -> Forms:
        return [(form, _irregular_kind(form, pos)) for form in self._irregular.get((word, pos), ())]

    def _regular_forms(self, word: str, pos: int) -> Forms:
        """Forms by English spelling, less those that the exception lists give to other lemmas."""
        forms: Forms = []
        if pos == NOUN:
            if len(word) > 2 or word in ("ad", "tv", "cd", "pc", "ax", "ex"):  # not "as" or "us"
                forms = [(form, S_FORM) for form in _with_s(word)]
            forms += [(word[:-2] + "en", ODD_PLURAL)] * word.endswith("man")
        elif pos == VERB:
            forms = [(form, S_FORM) for form in _with_s(word)]
            stems = self._stems(word, pos)
            forms += [(stem + "ed", PAST) for stem in stems]
            if word.endswith(("y", "ee", "oe", "ye")) or word == "be":
                stems = [word]
            elif word.endswith("ie"):
                stems = [word[:-2] + "y"]
            forms += [(stem + "ing", ING_FORM) for stem in stems + [word] * word.endswith("e")]
        elif 2 < len(word) <= _LONGEST_GRADED:
            stems = self._stems(word, pos)
            forms = [(stem + ending, GRADED) for stem in stems for ending in ("er", "est")]
        return [(form, kind) for form, kind in forms if (form, pos) not in self._exceptions]

    def _stems(self, word: str, pos: int) -> list[str]:
        """How the word is spelt before an ending that starts with e."""
        if word.endswith("e"):
            return [word[:-1]]
        if _CONSONANT_Y.search(word):
            return [word[:-1] + "i"]
        if _DOUBLES_ITS_END.search(word):  # "hoped" is not of "hop", but "visited" is of "visit"
            return [word + word[-1]] + [word] * (self._lexicon.entry(word + "e", pos) < 0)
        return [word]
