"""WordNet's own examples and definitions as sense-tagged text, one document each.

It does not use the front end, as hybrid does, so that a new one leaves a trained encoder current.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
import pyarrow as pa

from sensebeam.arrays import Array, offsets_of
from sensebeam.batch import Batch
from sensebeam.wordnet.lexicon import NO_POS, Lexicon
from sensebeam.wordnet.morphology import Morphology

_TOKEN = re.compile(r"\w+(?=n't)|n't|'(?:s|re|ve|ll|d|m)\b|\w+|--|\S")
_LEMMA_WORD = re.compile(r"[^\W_]+")
_MOST_SYNONYMS = 3

Text = tuple[list[str], list[int]]  # tokens, and each one's sense or -1


class WordNetText:
    """Gives `(batch, gold)`: tagged tokens have candidates, and `gold` marks the right ones."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._entry = lexicon.sense_entry.tolist()
        self._lemmas = lexicon.entry_lemma.to_pylist()
        self._pos = lexicon.entry_pos.tolist()
        self.ambiguous = lexicon.sense_polysemy > 1
        self._entries = cache(Morphology(lexicon).entries)
        self._own_senses = self._ambiguous_by(lexicon.sense_synset, np.arange(len(self._entry)))

    def examples(self) -> tuple[Batch, Array]:
        """The examples, each tagged where it shows a word of its synset."""
        senses = self._own_senses
        examples = self._lexicon.synsets["examples"].to_pylist()
        return self._batch(
            self._tagged(example, senses[synset])
            for synset in sorted(senses)
            for example in examples[synset]
        )

    def definitions(self, synsets: Array, senses: Array) -> tuple[Batch, Array]:
        """ "word: definition", given each tag's synset and sense, in the order of the text.

        The word is the synset's first ambiguous one, and is tagged too.
        """
        return self._batch(self._definitions(self._ambiguous_by(synsets, senses)))

    def glosses(self, with_examples: bool) -> Batch:
        """ "word, synonyms: definition; examples" for each ambiguous sense, in their order."""
        rows = self._lexicon.synsets.select(["words", "definition", "examples"]).to_pylist()
        texts = []
        for sense in np.flatnonzero(self.ambiguous).tolist():
            row, lemma = rows[self._lexicon.sense_synset[sense]], self._lemmas[self._entry[sense]]
            own, *others = sorted(row["words"], key=lambda word: word.lower() != lemma)
            synonyms = "".join(f", {word}" for word in others[:_MOST_SYNONYMS])
            body = "; ".join([row["definition"], *(row["examples"] if with_examples else ())])
            tokens = _TOKEN.findall(f"{synonyms}: {body}")
            texts.append(([own, *tokens], [sense] + [-1] * len(tokens)))
        return self._batch(texts)[0]

    def _definitions(self, tags: dict[int, list[int]]) -> Iterator[Text]:
        words = self._lexicon.synsets["words"].to_pylist()
        definitions = self._lexicon.synset_definition.to_pylist()
        for synset in sorted(tags.keys() | self._own_senses.keys()):
            own = {self._lemmas[self._entry[s]]: s for s in self._own_senses.get(synset, ())}
            word = next((word for word in words[synset] if word.lower() in own), words[synset][0])
            tokens, senses = self._tagged(definitions[synset], tags.get(synset, []))
            yield [word, ":", *tokens], [own.get(word.lower(), -1), -1, *senses]

    def _ambiguous_by(self, synsets: Array, senses: Array) -> dict[int, list[int]]:
        kept = self.ambiguous[senses]
        grouped = defaultdict(list)
        for synset, sense in zip(synsets[kept].tolist(), senses[kept].tolist(), strict=True):
            grouped[synset].append(sense)
        return grouped

    def _tagged(self, text: str, senses: list[int]) -> Text:
        """Puts each sense on the first free token that can begin its lemma."""
        tokens = _TOKEN.findall(text)
        forms = [token.lower() for token in tokens]
        tags = [-1] * len(tokens)
        for sense in senses:
            entry = self._entry[sense]
            pos = self._pos[entry]
            first, *rest = _LEMMA_WORD.findall(self._lemmas[entry])
            base = self._lexicon.entry(first, pos)
            for at, form in enumerate(forms):
                begins = form == first or base in self._entries(form, pos)
                if begins and tags[at] < 0 and set(rest) <= set(forms[at + 1 :]):
                    tags[at] = sense
                    break
        return tokens, tags

    def _batch(self, texts: Iterable[Text]) -> tuple[Batch, Array]:
        kept = [(tokens, senses) for tokens, senses in texts if max(senses, default=-1) >= 0]
        sense = np.array([sense for _, senses in kept for sense in senses], np.int32)
        entry = np.where(sense < 0, -1, self._lexicon.sense_entry[sense])
        nowhere = np.zeros(len(sense), np.int32)
        batch = Batch.from_entries(
            self._lexicon,
            entry,
            document_sentences=np.arange(len(kept) + 1),
            sentence_tokens=offsets_of(np.array([len(tokens) for tokens, _ in kept], np.int64)),
            text=pa.array([token for tokens, _ in kept for token in tokens], pa.string()),
            start=nowhere,
            end=nowhere,
            pos=np.where(entry < 0, NO_POS, self._lexicon.entry_pos[entry]).astype(np.int8),
        )
        return batch, batch.candidates == sense[batch.candidate_token]
