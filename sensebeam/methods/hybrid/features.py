"""Learns the knowledge sources from tagged text, with any run of its documents left out."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc
import scipy.sparse as sparse

from sensebeam.arrays import Array, flat, frozen, group_offsets, run_ids
from sensebeam.corpus import SenseLabels
from sensebeam.graph.graph import Graph
from sensebeam.graph.pagerank import top_pagerank
from sensebeam.graph.relations import edge_matrix
from sensebeam.methods.hybrid import window_training
from sensebeam.methods.hybrid.clues import CLUES, PLACES, clue_hashes, make_clues
from sensebeam.methods.hybrid.context import TaggedText, chunks
from sensebeam.methods.hybrid.embedding import add_usage, embed_wordnet, usage_vectors
from sensebeam.methods.hybrid.knowledge import Knowledge
from sensebeam.methods.hybrid.neighbours import entry_classes, neighbours_of
from sensebeam.methods.hybrid.priors import make_priors, salience_of, sense_profiles
from sensebeam.methods.hybrid.relatedness import TIES, Collocations, PageRank
from sensebeam.methods.hybrid.vectors import SCOPES, WIDTH, context_vectors, meanings_of
from sensebeam.methods.hybrid.window import WindowNetwork
from sensebeam.text.front_end import FrontEnd
from sensebeam.wordnet.counts import DAMPING, DocumentCounts, log_priors, sense_counts
from sensebeam.wordnet.lexicon import Lexicon

EXAMPLE_WEIGHT = 0.5  # of a word of an example, against one of the definition
# A fold is a run of documents, and so of one or two genres: the ranker learns how far to trust
# counts that come from other kinds of text, as a user's will.
FOLDS = 12
# How far senses follow the corpus's frequencies: in its own other documents; and in WordNet's
# examples, which show rare senses as often as common ones, in labelled text and in definitions.
OWN_TRUST, FREQUENCY_TRUST = 0.9, (0.0, 0.9, 0.4)
PAGERANK_TOLERANCE = 2e-4
MAX_LINKS = 1000  # a synset with more collocations in one source is a hub, and says nothing
# Every other source of edges is taken to hold collocations.
DICTIONARY_SOURCES = ("wordnet", "glosstag", "xwn", "domains")


class FeatureLearner:
    """Learns once what all folds share, so that each fold's knowledge comes quickly."""

    def __init__(
        self,
        lexicon: Lexicon,
        graph: Graph,
        corpus: TaggedText,
        front_end: FrontEnd,
        word_vectors: tuple[list[str], Array],
        labels: Sequence[SenseLabels],
    ) -> None:
        """`labels` are those of running text and of definitions, or none."""
        self.lexicon, self.corpus = lexicon, corpus
        cuts = np.linspace(0, len(corpus.batch.document_sentences) - 1, FOLDS + 1).astype(int)
        self.folds = [range(*ends) for ends in pairwise(np.unique(cuts).tolist())]
        definitions = front_end.analyse(lexicon.synset_definition.to_pylist())
        examples, example_synsets = _examples(lexicon, front_end)
        entries = np.concatenate([corpus.batch.entry, definitions.entry, examples.batch.entry])
        entry_count = np.bincount(entries[entries >= 0], minlength=len(lexicon.entry_pos))
        self._salience = frozen(salience_of(entry_count))
        neighbours = _undirected(graph)
        glosses = [
            (definitions, np.arange(len(lexicon.synset_id)), 1.0),
            (examples.batch, example_synsets, EXAMPLE_WEIGHT),
        ]
        self._vectors = embed_wordnet(
            lexicon, word_vectors, glosses, neighbours, self._salience, entry_count
        )
        self._pagerank = _pagerank(neighbours, np.flatnonzero(self._vectors.synset_row >= 0))
        self._links = _links(graph)
        senses = len(lexicon.sense_key)
        self._profile = sense_profiles(lexicon, graph, sense_counts(examples.sense, senses))
        tagged = corpus.sense >= 0
        self._senses = DocumentCounts(
            corpus.sense[tagged], corpus.document[tagged], damping=DAMPING
        )
        self._entry_class = entry_classes(lexicon, self._senses.total(senses))
        taught = [examples, *(_labelled(each, lexicon, front_end) for each in labels)]
        self._count_clues(taught)
        self._usage = np.zeros((len(self._vectors.gloss), SCOPES, WIDTH), np.int32)
        for source in (corpus, *taught):
            self._add_usage(source, source.batch.document_sentences, 1)
        self._window = self._train_window(graph, taught)

    def knowledge(self, fold: int | None = None) -> Knowledge:
        """The knowledge sources, learnt without this fold of the corpus's documents."""
        without, window = range(0), self._window
        if fold is not None:
            without = self.folds[fold]
            window = window_training.member_alone(window, fold % window_training.MEMBERS)
        count = self._senses.total(len(self.lexicon.sense_key), without)
        clue_count = self._taught_clues + self._clues.total(len(self._clue_key), without)
        sentences = self.corpus.batch.document_sentences[without.start : without.stop + 1]
        self._add_usage(self.corpus, sentences, -1)
        usage = frozen(usage_vectors(self._usage, self._vectors.gloss))
        self._add_usage(self.corpus, sentences, 1)
        priors = make_priors(count, self._profile, self._salience, self.lexicon)
        probability = priors.probability.take(self._clue_sense)
        return Knowledge(
            priors,
            make_clues(self._clue_key, clue_count, probability, self._entry_class),
            self._vectors._replace(usage=usage),
            window,
            self._pagerank,
            self._links,
        )

    def _train_window(self, graph: Graph, taught: list[TaggedText]) -> WindowNetwork:
        corpus, batch = self.corpus, self.corpus.batch
        fold = np.searchsorted([fold.stop for fold in self.folds], corpus.document, "right")
        half = fold % window_training.MEMBERS
        # Counted by half, or a member would learn to offset the documents that it must not see.
        events = batch.candidates * window_training.MEMBERS + half[batch.candidate_token]
        own = DocumentCounts(events, batch.candidate_document, corpus.gold, DAMPING)
        prior = OWN_TRUST * log_priors(own.elsewhere(), batch.candidate_token)
        sources = [window_training.Source(corpus, prior, half)]
        frequency = log_priors(self._senses.total(len(self._profile)), self.lexicon.sense_entry)
        for text, trust in zip(taught, FREQUENCY_TRUST, strict=False):
            prior = trust * frequency[text.batch.candidates]
            sources.append(window_training.Source(text, prior, np.full(len(text.batch), -1)))
        forms = window_training.frequent_forms(sources)
        examples = window_training.gather_examples(
            sources, self._vectors, self._salience, forms, self._entry_class
        )
        parts = window_training.synset_parts(self.lexicon, graph)
        return window_training.fit_window(examples, self._vectors, forms, parts)

    def _count_clues(self, taught: list[TaggedText]) -> None:
        """Only the corpus's counts are kept by document, since no other is ever left out."""
        keys, senses, documents = zip(*map(self._clues_of, (self.corpus, *taught)), strict=True)
        self._clue_key, events = np.unique(np.concatenate(keys), return_inverse=True)
        self._clue_sense = np.empty(len(self._clue_key), np.int32)
        self._clue_sense[events] = np.concatenate(senses)
        runs = np.split(events, np.cumsum(list(map(len, keys[:-1]))))
        self._clues, *others = map(partial(DocumentCounts, damping=DAMPING), runs, documents)
        self._taught_clues = sum(counts.total(len(self._clue_key)) for counts in others)

    def _clues_of(self, source: TaggedText) -> tuple[Array, Array, Array]:
        """The key of each clue with its word's sense, that sense, and its document."""
        place = source.sense - self.lexicon.entry_senses[source.text.entry]
        tokens = np.flatnonzero(
            (source.sense >= 0) & (source.batch.polysemy > 1) & (place < PLACES)
        )
        neighbours = neighbours_of(source.text, tokens, self._entry_class)
        hashes = clue_hashes(source.text, tokens, neighbours, self._entry_class)
        keys = (hashes * PLACES + place[tokens, None]).ravel()
        return keys, source.sense[tokens].repeat(CLUES), source.document[tokens].repeat(CLUES)

    def _add_usage(self, source: TaggedText, document_sentences: Array, sign: int) -> None:
        text, vectors, salience = source.text, self._vectors, self._salience
        for words in chunks(text, document_sentences):
            meanings = meanings_of(text, words.passage_sentences, vectors, salience)
            contexts = context_vectors(text, words, meanings, salience)
            sense = source.sense[words.token]
            synsets = vectors.synset_row[text.sense_synset[sense[sense >= 0]]]
            add_usage(self._usage, contexts[sense >= 0], synsets, sign)


def _examples(lexicon: Lexicon, front_end: FrontEnd) -> tuple[TaggedText, Array]:
    """WordNet's example sentences, each tagged with the sense it shows; and their synsets.

    They pass through the front end, since features need every word's entry. The encoder's come
    from `neural.wordnet_text`, so that a new front end leaves a trained encoder current.
    """
    examples = flat(lexicon.synsets["examples"])
    synsets = pc.list_parent_indices(examples).to_numpy()
    batch = front_end.analyse(pc.list_flatten(examples).to_pylist())
    gold = lexicon.sense_synset[batch.candidates] == synsets[batch.candidate_document]
    return TaggedText.of(batch, gold, lexicon), synsets


def _labelled(labels: SenseLabels, lexicon: Lexicon, front_end: FrontEnd) -> TaggedText:
    batch = front_end.analyse(labels.texts)
    return TaggedText.of(batch, labels.weights(batch, lexicon), lexicon)


def _undirected(graph: Graph) -> sparse.csr_array:
    edges = edge_matrix(graph, run_ids(graph.offsets) != graph.end)
    return (edges + edges.T).astype(np.float32)


def _pagerank(neighbours: sparse.csr_array, seeds: Array) -> PageRank:
    offsets, ends = neighbours.indptr.astype(np.int64), neighbours.indices.astype(np.int32)
    return PageRank.of(*top_pagerank(offsets, ends, seeds, PAGERANK_TOLERANCE, TIES))


def _links(graph: Graph) -> Collocations:
    collocations = np.array([name not in DICTIONARY_SOURCES for name in graph.sources], bool)
    kept = collocations[graph.source]
    start, end = run_ids(graph.offsets)[kept], graph.end[kept]
    kind = (np.cumsum(collocations) - 1)[graph.source[kept]]
    bundle = start.astype(np.int64) * len(collocations) + kind
    kept = np.bincount(bundle)[bundle] <= MAX_LINKS
    offsets = group_offsets(start[kept], len(graph.offsets) - 1)
    return Collocations(
        frozen(offsets, np.uint32), frozen(end[kept], np.uint32), frozen(kind[kept], np.uint8)
    )
