"""A corpus's own sense frequencies (Roberts 6.5), as a shift of `hybrid`'s log-odds."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.adaptation.counting import ONE_USE, SENSE_USES, count_senses
from sensebeam.adaptation.tally import Counts
from sensebeam.arrays import Array
from sensebeam.batch import Batch
from sensebeam.methods import Method
from sensebeam.methods.hybrid.priors import sum_by_entry
from sensebeam.tagger import Tagger
from sensebeam.tokens import NAME_TAG, batch_from_tokens
from sensebeam.wordnet.lexicon import Lexicon

# Chosen on held-out genres of SemCor, and on Senseval's training sets with their senses resampled.
GENERAL_USES = 10  # what general text counts for, against the corpus's uses of a word
ALONE_USES = 2  # what a word with no context counts for, against its uses in general text
STRENGTH = 0.8  # under 1, since each passage shows some of its domain already
FULL_SHIFT = 0.3  # the share of a word's uses that must change sense, for the full strength
_CHANGES_SHOWN = 10


def sense_uses(counts: Counts, lexicon: Lexicon) -> Array:
    return counts.of_table(SENSE_USES).by_row(len(lexicon.sense_key)) / ONE_USE


def general_frequencies(method: Method, general: Batch, lexicon: Lexicon) -> Array:
    """P(sense | entry) as the method finds it in general text.

    Gold counts would not do: against those, the method's own leanings would pass for the domain's.
    """
    entries = np.flatnonzero(np.diff(lexicon.entry_senses) > 1)
    words = Batch.of_words(lexicon, entries, np.arange(len(entries) + 1))
    seen, alone = (
        sense_uses(count_senses(batch, method.score(batch)), lexicon) for batch in (general, words)
    )
    uses = seen + ALONE_USES * alone + 1 / ONE_USE
    return uses / sum_by_entry(uses, lexicon)


def mixed_frequencies(uses: Array, general: Array, lexicon: Lexicon) -> Array:
    return (uses + GENERAL_USES * general) / (sum_by_entry(uses, lexicon) + GENERAL_USES)


def sense_bias(mixed: Array, general: Array, lexicon: Lexicon) -> Array:
    """The log ratio of the two. Small shifts are mostly noise, so they count for less."""
    shift = sum_by_entry(np.abs(mixed - general), lexicon) / 2
    strength = STRENGTH * np.minimum(shift / FULL_SHIFT, 1)
    return (strength * np.log(mixed / general)).astype(np.float32)


class DomainFrequencies(NamedTuple):
    """By sense: its uses in the corpus, and P(sense | entry) in general text and in the domain."""

    uses: Array
    general: Array
    mixed: Array
    lexicon: Lexicon

    @classmethod
    def learn(cls, uses: Array, tagger: Tagger) -> "DomainFrequencies":
        """`tagger` reads the general text. `hybrid` does that as well as a slower teacher."""
        lexicon, tokens = tagger.lexicon, tagger.home.root.open("corpus").table("tokens")
        # Names are filed under person, group or location, which the text does not say.
        tokens = tokens.filter(pc.not_equal(tokens["tag"], NAME_TAG).fill_null(True))
        batch = batch_from_tokens(tokens, lexicon)
        general = general_frequencies(tagger.method, batch, lexicon)
        return cls(uses, general, mixed_frequencies(uses, general, lexicon), lexicon)

    def table(self) -> pa.Table:
        """The senses of the corpus's words."""
        uses, general, mixed, lexicon = self
        columns = {"uses": uses, "general": general, "domain": mixed}
        columns["bias"] = sense_bias(mixed, general, lexicon)
        table = pa.table({"sense_key": lexicon.sense_key, **columns})
        return table.filter(sum_by_entry(uses, lexicon) > 0)

    def changes(self) -> list[dict[str, Any]]:
        """The senses whose rise touches the most words."""
        uses, general, mixed, lexicon = self
        rise = (mixed - general) ** 3 * sum_by_entry(uses, lexicon)
        return [
            {
                "sense_key": lexicon.sense_key[sense].as_py(),
                "general": float(general[sense]),
                "domain": float(mixed[sense]),
                "definition": lexicon.synset_gloss[lexicon.sense_synset[sense]].as_py(),
            }
            for sense in np.argsort(-rise, kind="stable")[:_CHANGES_SHOWN].tolist()
            if rise[sense] > 0
        ]
