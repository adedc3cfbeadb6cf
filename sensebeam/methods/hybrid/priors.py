"""What is known of a sense before its context is read: its frequency and its place in WordNet."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from sensebeam.arrays import Array, frozen, kernel, run_ids
from sensebeam.graph.graph import Graph
from sensebeam.methods.hybrid.context import Text, Words, passage_words
from sensebeam.simd import AHEAD, load, prefetch, store
from sensebeam.wordnet.lexicon import ADJECTIVE, NOUN, VERB, Lexicon

SMOOTHING = 0.5
FREQUENCY_INPUTS = 4
SETTING_INPUTS = 5
PROFILE_STEPS = 10  # to 1
COMMON = 400  # an entry seen this often has half the weight, as context, of a rare one


class Priors(NamedTuple):
    probability: Array  # per sense, given its entry
    frequency: Array  # per sense, FREQUENCY_INPUTS columns
    profile: Array  # per sense, int8
    salience: Array  # per entry: its weight as context


def sum_by_entry(values: Array, lexicon: Lexicon) -> Array:
    """For each sense, the sum over its entry's senses."""
    return np.add.reduceat(values, lexicon.entry_senses[:-1])[lexicon.sense_entry]


def _below_best(values: Array, lexicon: Lexicon) -> Array:
    return values - np.maximum.reduceat(values, lexicon.entry_senses[:-1])[lexicon.sense_entry]


def make_priors(count: Array, profile: Array, salience: Array, lexicon: Lexicon) -> Priors:
    total = sum_by_entry(count + SMOOTHING, lexicon)
    probability = (count + SMOOTHING) / total
    logarithm = np.log(probability)
    columns = [logarithm, _below_best(logarithm, lexicon), np.log1p(count), np.log(total)]
    frequency = frozen(np.column_stack(columns), np.float32)
    return Priors(frozen(probability, np.float32), frequency, profile, salience)


def salience_of(entry_count: Array) -> Array:
    return (COMMON / (COMMON + entry_count)).astype(np.float32)


def sense_profiles(lexicon: Lexicon, graph: Graph, example_count: Array) -> Array:
    """Signs that a sense is common or is a name. None is WordNet's sense order, a SemCor count."""
    synset = lexicon.sense_synset
    words = lexicon.synsets["words"].to_pylist()
    place, capitalised = np.zeros((2, len(synset)))
    lemmas = lexicon.senses["lemma"].to_pylist()
    for sense, (lemma, spellings) in enumerate(
        zip(lemmas, (words[s] for s in synset), strict=True)
    ):
        place[sense] = [spelling.lower() for spelling in spellings].index(lemma)
        capitalised[sense] = lemma not in spellings
    lex_id = pc.list_element(pc.split_pattern(lexicon.sense_key, ":"), 2).cast("int32")
    edge_start = run_ids(graph.offsets)
    degrees = [
        np.bincount(edge_start[graph.source == source], minlength=len(words))[synset]
        for source in range(len(graph.sources))
    ]
    sizes = [
        lexicon.sense_polysemy,
        example_count,
        pc.list_value_length(lexicon.synsets["examples"]).to_numpy()[synset],
        pc.utf8_length(lexicon.synset_definition).to_numpy()[synset],
        np.bincount(synset)[synset],
        place,
        lex_id.to_numpy(),
        *degrees,
    ]
    satellite = np.asarray(pc.ends_with(lexicon.synset_id, "s"))[synset]
    relative = [_below_best(np.log1p(degree), lexicon) for degree in degrees]
    profile = np.column_stack([*map(np.log1p, sizes), *relative, capitalised, satellite])
    return frozen(np.rint(PROFILE_STEPS * profile).clip(-127, 127), np.int8)


@kernel
def fill_priors(text: Text, words: Words, priors: Priors, inputs: Array, column: int) -> None:
    """Writes the word's setting, then the sense's frequency, then its profile."""
    setting, frequency = np.empty(SETTING_INPUTS, np.float32), column + SETTING_INPUTS
    for passage in range(len(words.passage_groups) - 1):
        start = text.sentence_tokens[words.passage_sentences[passage]]
        length = np.log(text.sentence_tokens[words.passage_sentences[passage + 1]] - start + 1.0)
        for word in range(*passage_words(words, passage)):
            token = words.token[word]
            inside, pos = token > text.sentence_tokens[text.token_sentence[token]], text.pos[token]
            setting[0], setting[1] = length, text.capitalised[token] & inside
            setting[2], setting[3], setting[4] = pos == NOUN, pos == VERB, pos == ADJECTIVE
            for row in range(words.word_rows[word], words.word_rows[word + 1]):
                sense, later = words.sense[row], words.sense[min(row + AHEAD, len(inputs) - 1)]
                prefetch(priors.frequency, later, 1)
                prefetch(priors.profile, later, 1)
                store(inputs, (row, column), load(setting, 0, SETTING_INPUTS))
                store(inputs, (row, frequency), load(priors.frequency, sense, FREQUENCY_INPUTS))
                for index in range(priors.profile.shape[1]):
                    value = load(priors.profile, (sense, index), 1)
                    store(inputs, (row, frequency + FREQUENCY_INPUTS + index), value)
