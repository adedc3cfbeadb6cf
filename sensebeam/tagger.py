"""The tagger behind every interface: text to a batch, a batch to scores, scores to rows."""

import pkgutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from sensebeam.adaptation.domain import Domain, read_domain
from sensebeam.arrays import Array, best_in_runs, take
from sensebeam.batch import NO_FRAME, Batch
from sensebeam.checksums import checksum
from sensebeam.errors import SensebeamError
from sensebeam.home import Home
from sensebeam.methods import Method, OwnSenses
from sensebeam.multiword_parts import with_parts
from sensebeam.options import ENGLISH, WN30, Options
from sensebeam.wordnet.inventories import open_inventories
from sensebeam.wordnet.lexicon import Lexicon, pos_letters

if TYPE_CHECKING:
    from sensebeam.text.front_end import FrontEnd

BATCH_CHARACTERS = 400_000  # enough to hide the fixed cost of a batch


def load_method(home: Home, lexicon: Lexicon, options: Options) -> Method:
    load = pkgutil.resolve_name(options.spec.in_language(lexicon.language).load)
    own = home.name == WN30 or lexicon.language != ENGLISH
    if own or not (options.spec.train or options.spec.chosen_by):
        return load(home, lexicon, options)
    if options.spec.chosen_by:
        raise SensebeamError(f"--{options.spec.chosen_by} has senses of its own. Drop --lexicon.")
    from sensebeam.lexicons.bridge import Bridged
    from sensebeam.lexicons.new_senses import NewSenses

    wn30 = Lexicon(home.root)
    return Bridged(load(home.root, wn30, options), lexicon, wn30, NewSenses.open(home))


def _keep_freed_memory() -> None:
    """Or glibc returns each batch's arrays to the system, which is slow to hand them out again.

    It keeps up to twice the largest block, under 32 MB, that it has freed: see mallopt(3).
    """
    np.empty(31 << 20, np.uint8)


class Tagger:
    """Its tables have the output's columns, but `document` (an index) in place of `doc_id`.

    They also have `token`, the word's position in the batch.
    """

    def __init__(self, home: Home, options: Options) -> None:
        self.home = home = home.select(options.lexicon, options.language)
        self.options = options
        _keep_freed_memory()
        self.lexicon = Lexicon(home)
        self.method = load_method(home, self.lexicon, options)
        if self.lexicon.language != ENGLISH and (options.frames or options.front_end == "fast"):
            raise SensebeamError("--frames and --front-end fast serve only English. Drop that.")
        self._domain, self._domain_fingerprint = None, {}
        if options.domain:
            tables, self._domain_fingerprint["domain"] = read_domain(Path(options.domain))
            self._domain = Domain(tables, home, self.lexicon)
            self.method = self._domain.adapt(self.method)
        self._own_senses = self.method if isinstance(self.method, OwnSenses) else None
        if self._own_senses:
            self.inventories = self._own_senses.inventories
        else:
            self.inventories = open_inventories(options.inventories, home, self.lexicon)
        if options.min_confidence and not self.method.calibrated:
            raise SensebeamError(
                f"{options.method} gives no confidence. Drop --min-confidence, or use hybrid."
            )

    def __reduce__(self) -> tuple[object, ...]:
        return Tagger, (Home(self.home.path), self.options)  # the models stay in the home

    @cached_property
    def front_end(self) -> "FrontEnd":
        from sensebeam.text.front_end import load_front_end

        if self.lexicon.language != ENGLISH:
            from sensebeam.languages.front_end import LanguageFrontEnd

            return LanguageFrontEnd(self.home, self.lexicon, self.options)
        return load_front_end(self.home, self.lexicon, self.options)

    def fingerprints(self) -> dict[str, str]:
        """Of every model and option file that decides the rows, by name."""
        self.sample_rows()  # some models load on first use
        if self.home.has("spacy"):  # another language's, which only raw text needs
            self.home.open("spacy")
        paths = [Path(name) for name in self.options.files if Path(name).is_file()]
        files = {str(path): checksum([path])[:16] for path in paths}
        shared = {} if self.home.root is self.home else self.home.root.opened
        parts = {f"{WN30}/{name}": each for name, each in shared.items()} | self.home.opened
        return parts | files | self._domain_fingerprint

    def sample_rows(self) -> pa.Table:
        """For one word, whose lemma is given, so that no language needs its spaCy model."""
        from sensebeam.text.given_tokens import Tokenised

        word = Tokenised("word", [0], [4], tag=["NN"], lemma=["word"])
        return self.tag_batch(self.front_end.analyse_tokenised([word]).batch)

    def tag_texts(self, texts: Sequence[str]) -> pa.Table:
        return self.tag_batch(self.front_end.analyse(texts))

    def read(self, batch: Batch) -> tuple[Batch, Array]:
        """The batch, in which the method may have read some words anew, and its scores."""
        if hasattr(self.method, "reread"):
            batch, scores = self.method.reread(batch)
        else:
            scores = self.method.score(batch)
        return self._domain.correct(batch, scores) if self._domain else (batch, scores)

    def confidences(self, batch: Batch, scores: Array) -> Array:
        """A calibrated method's probabilities, times the chance that the word was read rightly."""
        if batch.certainty is None or not self.method.calibrated:
            return scores
        return scores * batch.certainty.take(batch.candidate_token)

    def tag_batch(self, batch: Batch, coded: bool = False) -> pa.Table:
        """One row per tagged word, in text order; with `top_k`, one per ranked sense.

        With `coded`, a column of strings may be a dictionary array over a column of the lexicon.
        """
        if not self.options.parts:
            return self._rows(batch, coded)
        apart = self._rows(batch.parts.batch) if batch.parts else None
        return with_parts(self._rows(batch), batch, apart, self.lexicon)

    def _rows(self, batch: Batch, coded: bool = False) -> pa.Table:
        batch, scores = self.read(batch)
        scores = self.confidences(batch, scores)
        return self.table(batch, scores, *self._choose(batch, scores), coded)

    def table(
        self, batch: Batch, scores: Array, chosen: Array, rank: Array | None, coded: bool = False
    ) -> pa.Table:
        """A row for each chosen candidate. `rank` is None where a word has one row."""
        token = batch.candidate_token[chosen]
        sentence = batch.token_sentence[token]
        document = batch.sentence_document[sentence]
        tokens = pa.array(token)
        calibrated = self.method.calibrated
        columns = {
            "document": pa.array(document),
            "token": tokens if batch.origin is None else pa.array(batch.origin[token]),
            "sentence": pa.array((sentence - batch.document_sentences[document]).astype(np.int32)),
            "start": pa.array(batch.start[token]),
            "end": pa.array(batch.end[token]),
            "text": take(batch.text, tokens),
            **(
                self._own_senses.describe(batch, chosen)
                if self._own_senses
                else _describe_senses(self.lexicon, batch.candidates[chosen], coded)
            ),
            "confidence": pa.array(scores[chosen])
            if calibrated
            else pa.nulls(len(chosen), pa.float32()),
        }
        if rank is not None:
            columns["rank"] = pa.array(rank)
        if self.options.needs_frames:
            from sensebeam.frames import FRAME_NAMES

            frame = batch.frame[token]
            columns["frame"] = pa.array(FRAME_NAMES).take(pa.array(frame, mask=frame == NO_FRAME))
        probability = scores if calibrated else None
        for inventory in self.inventories:
            columns |= inventory.columns(batch, chosen, probability, rank is not None)
        return pa.Table.from_arrays(list(columns.values()), list(columns))

    def _choose(self, batch: Batch, scores: Array) -> tuple[Array, Array | None]:
        """The candidates that become rows, and their ranks from 1 if a word may get several."""
        if not self.options.ranked:
            chosen = best_in_runs(scores, batch.token_candidates)
            chosen = chosen[chosen >= 0]
            rank: Array = np.ones(len(chosen), np.int32)
        else:
            chosen = np.lexsort((-scores, batch.candidate_token))
            rank = np.arange(1, len(chosen) + 1) - batch.token_candidates[batch.candidate_token]
            kept = scores[chosen] > -np.inf
            if self.options.top_k > 1:
                kept &= rank <= self.options.top_k
            chosen, rank = chosen[kept], rank[kept].astype(np.int32)
        if self.options.min_confidence:
            kept = scores[chosen] >= self.options.min_confidence
            chosen, rank = chosen[kept], rank[kept]
        return chosen, rank if self.options.ranked else None


def _describe_senses(lexicon: Lexicon, sense: Array, coded: bool) -> dict[str, pa.Array]:
    def pick(values: pa.Array, at: pa.Array) -> pa.Array:
        return pa.DictionaryArray.from_arrays(at, values) if coded else take(values, at)

    entry, synsets = lexicon.sense_entry[sense], pa.array(lexicon.sense_synset[sense])
    return {
        "lemma": pick(lexicon.entry_lemma, pa.array(entry)),
        "pos": pos_letters(lexicon.entry_pos[entry]),
        "sense_key": pick(lexicon.sense_key, pa.array(sense)),
        "synset": pick(lexicon.synset_id, synsets),
        "synset_name": pick(lexicon.synset_name, synsets),
    }
