"""What WordNet shows about names: which senses are names, of what, and whose are well known."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, flat
from sensebeam.text import dictionary as d
from sensebeam.wordnet.lexicon import NOUN, Lexicon, positions

# Lexicographer files.
_ARTIFACT, _GROUP, _LOCATION, _OBJECT, _PERSON = 6, 14, 15, 17, 18
_CAPITALISED_RUN = re.compile(r"[A-Z][\w.]*(?:[ -][A-Z][\w.]*)*")
_MENTIONS = 3  # in other synsets' glosses, that make a name famous
_BEARERS = 2  # of a first name


def classify_senses(lexicon: Lexicon, corpus: pa.Table, instances: Array) -> Array:
    """`Dictionary.sense_classes`. A sense that WordNet spells both ways is common and a name."""
    words = flat(lexicon.synsets["words"])
    spelt, synset = words.flatten(), pc.list_parent_indices(words).to_numpy()
    lower = pc.utf8_lower(spelt)
    senses = positions(
        pc.binary_join_element_wise(lower, lexicon.synset_id.take(synset), " "),
        pc.binary_join_element_wise(lexicon.senses["lemma"], lexicon.senses["synset"], " "),
    )
    file, individual = lexicon.synset_lexfile[synset], np.isin(synset, instances)
    named = np.select(
        [
            individual & (file == _PERSON),
            (individual & np.isin(file, (_ARTIFACT, _OBJECT))) | (file == _LOCATION),
            file == _GROUP,
            individual,
        ],
        [d.A_PERSON, d.A_PLACE, d.A_GROUP, d.A_THING],
        d.PROPER,
    )
    named |= np.where(np.asarray(pc.utf8_is_upper(spelt)), d.ACRONYM, 0)
    classes = np.zeros(len(lexicon.sense_key), np.int16)
    np.bitwise_or.at(classes, senses, np.where(np.asarray(pc.equal(spelt, lower)), d.COMMON, named))
    small = corpus.filter(pc.utf8_is_lower(corpus["text"]))
    seen = lexicon.find_senses(pc.list_flatten(small["sense_keys"]))
    classes[seen[seen >= 0]] |= d.COMMON
    # A user's new word has no rival, however it is written.
    terms = lexicon.sense_added & (lexicon.sense_polysemy == 1) & (classes & d.ACRONYM == 0)
    classes[terms] |= d.COMMON
    bodies = (classes & d.COMMON != 0) & (lexicon.synset_lexfile[lexicon.sense_synset] == _GROUP)
    classes[bodies] |= d.BODY
    classes[lexicon.entry_pos[lexicon.sense_entry] != NOUN] = d.COMMON
    return classes


def _people(lexicon: Lexicon, classes: Array) -> list[tuple[str, int]]:
    """Each name of a person, with its synset."""
    senses = np.flatnonzero(classes & d.A_PERSON)
    lemmas = lexicon.entry_lemma.take(lexicon.sense_entry[senses]).to_pylist()
    return list(zip(lemmas, lexicon.sense_synset[senses].tolist(), strict=True))


def _first_name_counts(people: list[tuple[str, int]]) -> Counter[str]:
    """How many people have each word first in their name, before a surname."""
    surnames = set(people)
    bearers = {
        (parts[0], synset)
        for name, synset in people
        if len(parts := name.split("_")) > 1 and (parts[-1], synset) in surnames
    }
    return Counter(name for name, _ in bearers if name.isalpha())


def first_names(lexicon: Lexicon, classes: Array) -> list[str]:
    return sorted(_first_name_counts(_people(lexicon, classes)))


def famous_names(lexicon: Lexicon, classes: Array) -> list[str]:
    """Those that glosses use alone, that are hardly anyone's first name, and that few bear."""
    people = _people(lexicon, classes)
    glosses = lexicon.synset_definition.to_pylist()
    glosses += pc.list_flatten(lexicon.synsets["examples"]).to_pylist()
    mentions = Counter(
        name.lower() for gloss in glosses for name in set(_CAPITALISED_RUN.findall(gloss))
    )
    first, bearers = _first_name_counts(people), Counter(name for name, _ in people)
    other = lexicon.sense_entry[classes & (d.A_PLACE | d.A_GROUP) != 0]
    places = set(lexicon.entry_lemma.take(other).to_pylist())
    return [
        name
        for name, count in bearers.items()
        if mentions[name] >= _MENTIONS * count**2 and first[name] < _BEARERS and name not in places
    ]
