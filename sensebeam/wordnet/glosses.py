"""Definitions as people should see them.

The lexicon holds WordNet's glosses with the quoted examples cut out, as NLTK gives them. That
leaves the examples' punctuation and authors behind. Models learnt from that text, so it is stored
as it is.
"""

import re

import pyarrow as pa
import pyarrow.compute as pc

_LEAD_IN = r"([;,] (as in )?e\.g\.|( especially)? in the phrase| as in)"
_MAY_HAVE_DEBRIS = rf'; ?[-;:,.)]|  |"|([,:]|{_LEAD_IN})$| \)|\( '
_CLAUSE_END = re.compile(r"(?<!`);:?")  # but not the one that "semicolon" quotes
_AFTER_AN_EXAMPLE = re.compile(r' ?($|[-:,.)"])|  ')
_NOTE = re.compile(r" *\([^()]+[ \d][^()]+\) *")  # one word alone is an example's source
# Brackets around a gap, an author with no semicolon before, and what led up to an example.
_LEFT_OVER = re.compile(rf" \([^()]* \)$| \( is [^()]*\)|  -.*|{_LEAD_IN}?[ ,:]*$")


def clean_glosses(definitions: pa.Array) -> pa.Array:
    doubtful = pc.match_substring_regex(definitions, _MAY_HAVE_DEBRIS).fill_null(False)
    cleaned = map(_cleaned, definitions.filter(doubtful).to_pylist())
    return pc.replace_with_mask(definitions, doubtful, pa.array(cleaned, definitions.type))


def _cleaned(definition: str) -> str:
    """The clauses before the first example, and any later note in brackets."""
    first, *rest = _CLAUSE_END.split(definition)
    clauses, in_examples = [first], False
    for clause in rest:
        # A stray quote is of an example whose other quote is missing.
        in_examples |= bool(_AFTER_AN_EXAMPLE.match(clause)) or clause.count('"') % 2 == 1
        if not in_examples or _NOTE.fullmatch(clause):
            clauses.append(clause)
    gloss = "; ".join(clause.strip() for clause in clauses)
    if gloss.count('"') == 1:
        gloss = gloss.replace('"', "")
    return " ".join(_LEFT_OVER.sub("", gloss).split()) or definition
