"""Carries hybrid's English knowledge over to another language, through the synsets."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from sensebeam.arrays import Array, frozen, softmax_in_runs, unit
from sensebeam.home import Recipe
from sensebeam.languages.word_lists import SIGNS, sense_odds
from sensebeam.methods.hybrid.embedding import quantise
from sensebeam.methods.hybrid.knowledge import Knowledge, save_tables
from sensebeam.methods.hybrid.vectors import SCOPES, STEP, Vectors
from sensebeam.options import Options
from sensebeam.progress import say
from sensebeam.text.front_end import load_front_end
from sensebeam.training import Job
from sensebeam.wordnet.counts import DAMPING, DocumentCounts, shares
from sensebeam.wordnet.lexicon import Lexicon

UNSTUDIED_WEIGHT = 0.65  # makes up for the lower cosines of a synset that has no usage vectors
_LABEL_WEIGHT = 0.5  # of a model's label, against one of SemCor's tags


def train(job: Job) -> None:
    recipe = Recipe("hybrid", ("lexicon", "wn30/hybrid"))
    if job.home.is_current(recipe):
        return
    say(f"Carrying hybrid over to '{job.home.language}'")
    root = replace(job, home=job.home.root)
    lexicon, wn30, known = job.lexicon, root.lexicon, Knowledge.open(root.home.open("hybrid"))
    count, synsets = _english_counts(root), lexicon.sense_synset
    synset_count = np.bincount(wn30.sense_synset, count)
    odds = sense_odds({name: lexicon.senses[name] for name in SIGNS}, synset_count[synsets])
    # Each entry's synsets, and each synset's English entries, by probability.
    meanings = sparse.csr_array(
        (softmax_in_runs(odds, lexicon.entry_senses), synsets, lexicon.entry_senses),
        (len(lexicon.entry_pos), len(synset_count)),
    )
    words = sparse.csr_array(
        (shares(count + 0.5, wn30.sense_synset), (wn30.sense_synset, wn30.sense_entry))
    )
    synset_vectors = words.astype(np.float32) @ (known.vectors.entry * STEP)
    salience = meanings @ (words @ known.priors.salience)
    uses = np.bincount(lexicon.sense_entry, synset_count[synsets] / np.bincount(synsets)[synsets])
    entry = _whitened(meanings @ synset_vectors, (uses + 0.5) * salience)
    vectors = Vectors(quantise(entry), *_sense_vectors(lexicon, known.vectors, synset_vectors))
    bias = odds + UNSTUDIED_WEIGHT * (known.vectors.synset_row[synsets] < 0)
    with job.home.build(recipe) as draft:
        save_tables(draft, "vectors", vectors)
        arrays = {"priors_salience": salience, "sense_bias": bias}
        draft.save_arrays({name: frozen(array, np.float32) for name, array in arrays.items()})


def _whitened(vectors: Array, weight: Array) -> Array:
    """Means of translations lean toward what common words share, which favours vague senses."""
    centred = vectors - np.average(vectors, 0, weight)
    variance, axes = np.linalg.eigh((centred.T * weight) @ centred)
    usual = np.median(variance[variance > 1e-9])
    return centred @ (axes * np.sqrt(usual / np.maximum(variance, usual)) @ axes.T)


def _sense_vectors(lexicon: Lexicon, known: Vectors, of_words: Array) -> tuple[Array, Array, Array]:
    """Gloss, usage and row. A synset that has no rival in English has only its words' vectors."""
    ambiguous = lexicon.ambiguous_synsets()
    row, gloss = known.synset_row[ambiguous], quantise(unit(of_words[ambiguous]))
    usage, studied = np.repeat(gloss[:, None], SCOPES, 1), row >= 0
    gloss = np.where(studied[:, None], known.gloss[row], gloss)
    usage[studied] = known.usage[row[studied]]
    synset_row = np.full(len(known.synset_row), -1, np.int32)
    synset_row[ambiguous] = np.arange(len(ambiguous))
    return gloss, usage, synset_row


def _english_counts(job: Job) -> Array:
    """Of each sense, in SemCor and in the labelled text, whose words of one sense have no label."""
    lexicon = job.lexicon
    front_end = load_front_end(job.home, lexicon, Options())
    count = np.array(lexicon.senses["tag_count"], np.float64)
    for labels in job.sources.sense_labels().read():
        batch = front_end.analyse(labels.texts)
        sure = batch.polysemy[batch.candidate_token] == 1
        weight = np.maximum(labels.weights(batch, lexicon), sure)
        uses = weight > 0
        counts = DocumentCounts(
            batch.candidates[uses], batch.candidate_document[uses], weight[uses], DAMPING
        )
        count += _LABEL_WEIGHT * counts.total(len(count))
    return count
