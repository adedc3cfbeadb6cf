"""Builds the front end's dictionary from the lexicon, and from how the corpus spells each sense."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, group_offsets, offsets_of, ranges
from sensebeam.hashing import hash_strings, key_table, look_up
from sensebeam.text import dictionary as d
from sensebeam.text.characters import code_points, keys_of, lengths_of
from sensebeam.text.dictionary import Dictionary
from sensebeam.text.spellings import respellings
from sensebeam.text.training.names import classify_senses, famous_names, first_names
from sensebeam.wordnet.lexicon import NOUN, Lexicon
from sensebeam.wordnet.morphology import BASE, ODD_PLURAL, S_FORM, Morphology

_TOKEN_BOUNDARY = re.compile(r"(?<=.)(?:[_'/+#-]|(?<=['/]))")
_UNIT = re.compile("[b-df-hj-np-tv-z]{2}")  # "hr" has the plural "hrs"
_UNIT_FILES = (23, 28)  # quantity and time
_LIVING_PLURAL_COUNT = 5
_SHORTEST_PART = 3
_SHARE_STEPS = (0.02, 0.15, 0.5, 0.85)


def _open_cut(lemma: str, definition: str, lexicon: Lexicon, counts: Array) -> int:
    """Where a closed compound may be written open, or 0. Its definition must use the last part.

    If it uses both, as "the bank of a river" does, the two words say all, and stay two.
    """
    used = re.findall("[a-z]{3,}", definition)
    for word in used:
        if lemma.endswith(word) and (cut := len(lemma) - len(word)) >= _SHORTEST_PART:
            parts = [lexicon.entry(part, NOUN) for part in (lemma[:cut], word)]
            listed = lexicon.entry(f"{lemma[:cut]}_{word}", NOUN) >= 0
            if min(parts) >= 0 and counts[parts].all() and not listed and lemma[:cut] not in used:
                return cut
    return 0


def _inflect(lexicon: Lexicon, counts: Array) -> tuple[Array, Array, Array, Array]:
    """Key, entry and inflection of each form, and the keys of the multiwords' beginnings."""
    morphology, first = Morphology(lexicon), lexicon.sense_synset[lexicon.entry_senses[:-1]]
    definitions = lexicon.synset_definition.take(first).to_pylist()
    forms, entries, kinds = [], [], []
    for entry, (lemma, pos) in enumerate(
        zip(lexicon.entry_lemma.to_pylist(), lexicon.entry_pos.tolist(), strict=True)
    ):
        own_forms = morphology.forms(lemma, pos)
        if lemma.endswith("_al."):  # the stop is a token of its own
            own_forms.append((lemma[:-1], BASE))
        elif _UNIT.fullmatch(lemma) and lexicon.synset_lexfile[first[entry]] in _UNIT_FILES:
            own_forms.append((f"{lemma}s", S_FORM))
        elif pos == NOUN and lemma.isalpha():
            cut = _open_cut(lemma, definitions[entry], lexicon, counts)
            own_forms += [(f"{form[:cut]}_{form[cut:]}", kind) for form, kind in own_forms if cut]
        for form, kind in dict(reversed(own_forms)).items():
            # "Stamina" and "opera" are words of their own, whatever the exception list says.
            own = lexicon.entry(form, NOUN) if kind == ODD_PLURAL else -1
            if own < 0 or counts[entry] >= max(_LIVING_PLURAL_COUNT, counts[own] + 1):
                forms.append(form)
                entries.append(entry)
                kinds.append(kind)
    beginnings = {
        form[: boundary.start()]
        for form in forms
        if not form.isalpha()
        for boundary in _TOKEN_BOUNDARY.finditer(form)
    }
    return keys_of(forms), np.array(entries), np.array(kinds), keys_of(list(beginnings))


def _summaries(form: Array, readings: Array, counts: Array, size: int) -> tuple[Array, Array]:
    """For each form, its parts of speech with their inflections, and the share of each.

    `form` and `counts` have a value for each reading.
    """
    pos, inflected = readings[:, d.POS].astype(np.int32), readings[:, d.INFLECTION]
    common = readings[:, d.CLASSES] & d.COMMON != 0
    summaries = np.zeros(size, np.int32)
    np.bitwise_or.at(summaries, form, np.where(common, 1 << pos * 6 + inflected, d.ONLY_A_NAME))
    weights = np.zeros((size, 4))
    senses = 2.0 ** readings[:, d.POLYSEMY]
    np.add.at(weights, (form, pos), common * (counts + senses))
    shares = np.digitize(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1), _SHARE_STEPS)
    return summaries, (shares << np.arange(0, 12, 3)).sum(axis=1)


def _readings(
    lexicon: Lexicon, classes: Array, entry: Array, inflection: Array
) -> tuple[Array, Array]:
    """`Dictionary.readings` for these forms, and how many each has.

    An entry with both names and common senses has a reading for each.
    """
    first_sense = lexicon.entry_senses[:-1]
    common = classes & d.COMMON != 0
    of_common, of_names = (
        np.bitwise_or.reduceat(classes * kept, first_sense) for kept in (common, ~common)
    )
    spelt_out = np.bitwise_or.reduceat(~common & (classes & d.ACRONYM == 0), first_sense)
    of_names &= ~np.where(spelt_out, d.ACRONYM, 0)
    rival = (of_common != 0) & (of_names != 0)
    copies = 1 + rival[entry]
    second, entry = ranges(np.zeros_like(copies), copies), np.repeat(entry, copies)
    readings = np.empty((len(entry), d.LEMMA_LOW + 1), np.int16)
    readings[:, d.POS], lemma = lexicon.entry_pos[entry], hash_strings(lexicon.entry_lemma)[entry]
    readings[:, d.LEMMA_HIGH], readings[:, d.LEMMA_LOW] = lemma >> 24, lemma
    readings[:, d.INFLECTION], readings[:, d.RIVAL] = np.repeat(inflection, copies), rival[entry]
    as_common = (second == 0) & (of_common[entry] != 0)
    as_name = (of_names | of_common & d.NAMED)[entry]
    as_word = np.where(rival, of_common & (d.COMMON | d.BODY), of_common & d.ANY_CLASS)[entry]
    readings[:, d.CLASSES] = np.where(as_common, as_word, as_name)
    terms = np.logical_and.reduceat(lexicon.sense_added, first_sense) & (lexicon.entry_pos == NOUN)
    readings[terms[entry], d.CLASSES] |= d.TERM
    readings[:, d.HYPHENATED] = np.asarray(pc.match_substring(lexicon.entry_lemma, "-"))[entry]
    readings[:, d.POLYSEMY] = np.log2(np.diff(lexicon.entry_senses))[entry]
    file = lexicon.synset_lexfile[lexicon.sense_synset[first_sense]]
    heads = pc.replace_substring_regex(lexicon.entry_lemma, ".*_", "")
    head = lexicon.find_entries(heads, lexicon.entry_pos)
    readings[:, d.LEXFILE], readings[:, d.LITERAL] = (
        file[entry],
        ((file[head] == file) & (head >= 0))[entry],
    )
    return readings, copies


def build_dictionary(
    lexicon: Lexicon, corpus: pa.Table, instances: Array, more_names: list[str]
) -> Dictionary:
    """`instances` are the synsets of individuals, and `more_names` first names."""
    classes = classify_senses(lexicon, corpus, instances)
    counts = np.add.reduceat(lexicon.senses["tag_count"].to_numpy(), lexicon.entry_senses[:-1])
    keys, entry, inflection, beginnings = _inflect(lexicon, counts)
    roles = {role: keys_of(words.split()) for role, words in d.ROLE_WORDS.items()}
    odd, meant, where = zip(*respellings(), strict=True)
    given_names = keys_of(first_names(lexicon, classes) + more_names)
    distinct = np.unique(
        np.concatenate([keys, beginnings, keys_of(odd), given_names, *roles.values()])
    )

    def rows(keys: Array) -> Array:
        return look_up(distinct, keys) + 1

    order = np.lexsort((entry, inflection, rows(keys)))
    readings, copies = _readings(lexicon, classes, entry[order], inflection[order])
    form, entry = np.repeat(rows(keys)[order], copies), np.repeat(entry[order], copies)
    forms = np.zeros((len(distinct) + 1, d.SPELT_WHERE + 1), np.int32)
    offsets = group_offsets(form, len(forms))
    forms[:, d.FIRST_READING], forms[:, d.READINGS_END] = offsets[:-1], offsets[1:]
    forms[rows(beginnings), d.BEGINS_MULTIWORD] = 1
    forms[:, d.FORM_SUMMARY], forms[:, d.FORM_SHARES] = _summaries(
        form, readings, counts[entry], len(forms)
    )
    np.bitwise_or.at(forms[:, d.FORM_CLASSES], form, readings[:, d.CLASSES])
    forms[rows(given_names), d.FORM_CLASSES] |= d.FIRST_NAME
    forms[rows(keys_of(famous_names(lexicon, classes))), d.FORM_CLASSES] |= d.FAMOUS
    for role, role_keys in roles.items():
        forms[rows(role_keys), d.FORM_ROLE] = role
    spans = offsets_of(lengths_of(meant))
    forms[rows(keys_of(odd)), d.SPELT_FROM :] = np.column_stack([spans[:-1], spans[1:], where])
    spelt = code_points("".join(meant))
    return Dictionary(key_table(distinct), forms, readings, entry.astype(np.int32), classes, spelt)
