"""Maps the English Resource Grammar's lexical types to synsets (Roberts, chapter 3).

An item is a stem as the grammar spells it, with all its entries' types. A synset is
type-consistent if it holds two or more items and they all share a type.
"""

from collections import defaultdict
from typing import Any, SupportsFloat, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.stats import chi2_contingency

from sensebeam.arrays import Array, flat
from sensebeam.graph.graph import HYPERNYM, Graph
from sensebeam.graph.relations import incidence, relation
from sensebeam.wordnet.lexicon import POS_LETTERS, Lexicon, pos_codes, positions

FOLDS = 10
_POS_OF_PREFIX = {"n": "n", "v": "v", "aj": "a", "av": "r"}
PROPOSAL_SCHEMA = pa.schema(
    [
        ("stem", pa.string()),
        ("type", pa.string()),
        ("pos", pa.string()),
        ("synsets", pa.list_(pa.string())),  # the names of those that propose it
        ("evidence", pa.list_(pa.string())),  # their items, which have this type
    ]
)

Matrix: TypeAlias = sparse.csr_array


def _ones(rows: Array, columns: Array, shape: tuple[int, int]) -> Matrix:
    return incidence(rows, columns, shape).astype(np.int32)


def _binary(matrix: Matrix) -> Matrix:
    return (matrix > 0).astype(np.int32)


def _ratio(part: SupportsFloat, whole: SupportsFloat) -> float | None:
    return float(part) / float(whole) if whole else None


def _used(matrix: Matrix) -> Array:
    """The columns that have a value."""
    return np.unique(matrix.indices)


def independence_test(table: list[list[int]]) -> dict[str, Any]:
    """Pearson's test on a 2 by 2 table, with no continuity correction, as in the thesis."""
    if not (np.sum(table, axis=0).all() and np.sum(table, axis=1).all()):
        return {"chi_squared": None, "p": None}
    result = chi2_contingency(table, correction=False)
    return {"chi_squared": float(result.statistic), "p": float(result.pvalue)}


class ErgMapping:
    """`entries` has a `stem` and a `type` for each entry of the grammar's lexicon."""

    def __init__(self, entries: pa.Table, lexicon: Lexicon, graph: Graph) -> None:
        self._lexicon, self._entries = lexicon, len(entries)
        stems, types = (flat(entries[name]).dictionary_encode() for name in ("stem", "type"))
        self._stems, self._types = stems.dictionary, types.dictionary
        shape = (len(self._stems), len(self._types))
        self._item_types = _ones(stems.indices.to_numpy(), types.indices.to_numpy(), shape)
        prefixes = (name.split("_")[0] for name in self._types.to_pylist())
        self._type_pos = pos_codes(pa.array(map(_POS_OF_PREFIX.get, prefixes), pa.string()))

        spelt = pc.replace_substring(pc.utf8_lower(self._stems), " ", "_").dictionary_encode()
        self._known = set(spelt.dictionary.to_pylist())
        sense_form = positions(lexicon.entry_lemma, spelt.dictionary)[lexicon.sense_entry]
        found, forms = sense_form >= 0, len(spelt.dictionary)
        synset_forms = _ones(
            lexicon.sense_synset[found], sense_form[found], (len(lexicon.synset_id), forms)
        )
        form_items = _ones(spelt.indices.to_numpy(), np.arange(shape[0]), (forms, shape[0]))
        self._own = synset_forms @ form_items
        self._hypernyms = relation(graph, HYPERNYM).astype(np.int32)

    def _widened(self, members: Matrix) -> Matrix:
        """Gives each synset that holds an item its hypernyms' items too."""
        holding = np.flatnonzero(members.sum(axis=1))
        hypernyms = _ones(holding, holding, self._hypernyms.shape) @ self._hypernyms
        return _binary(members + hypernyms @ members)

    def _shared_types(self, members: Matrix) -> Matrix:
        """Synsets by types: those that all of a synset's two or more items have."""
        size = members.sum(axis=1)
        tally = (members @ self._item_types).tocoo()
        shared = (tally.data == size[tally.row]) & (tally.data >= 2)
        return _ones(tally.row[shared], tally.col[shared], tally.shape)

    def _of_right_pos(self, shared: Matrix) -> Matrix:
        synset, kind = shared.nonzero()
        agrees = self._lexicon.synset_pos[synset] == self._type_pos[kind]
        return _ones(synset[agrees], kind[agrees], shared.shape)

    def overlap(self) -> dict[str, int]:
        found = _used(self._own)
        return {
            "entries": self._entries,
            "items": len(self._stems),
            "types": len(self._types),
            "items_in_wordnet": len(found),
            "their_types": len(_used(self._item_types[found])),
            "their_synsets": int(np.count_nonzero(self._own.sum(axis=1))),
        }

    def consistency(self, hypernyms: bool) -> dict[str, Any]:
        """A column of Table 3.3, with Table 3.1 and the part-of-speech check."""
        members = self._widened(self._own) if hypernyms else self._own
        size = members.sum(axis=1)
        shared = self._shared_types(members)
        consistent = np.flatnonzero(shared.sum(axis=1))
        items = _used(members[size >= 2])
        by_pos = np.bincount(self._lexicon.synset_pos[consistent], minlength=len(POS_LETTERS))
        agreeing = np.count_nonzero(self._of_right_pos(shared).sum(axis=1))
        return {
            "items_per_synset": _ratio(size.sum(), np.count_nonzero(size)),
            "synsets_with_two_items": int((size >= 2).sum()),
            "their_items": len(items),
            "their_types": len(_used(self._item_types[items])),
            "consistent_synsets": len(consistent),
            "consistent_types": len(_used(shared)),
            "types_per_consistent_synset": _ratio(shared.nnz, len(consistent)),
            "consistent_items": len(_used(members[consistent])),
            "items_per_consistent_synset": _ratio(size[consistent].sum(), len(consistent)),
            "pos_agreement": _ratio(100 * agreeing, len(consistent)),
            "by_pos": dict(zip(POS_LETTERS, by_pos.tolist(), strict=True)),
        }

    def dependence(self) -> dict[str, Any]:
        """Table 3.2. Rows: pairs in one synset, and not. Columns: with a shared type, and not."""
        members = self._own[self._own.sum(axis=1) >= 2]
        items = _used(members)
        first, second = sparse.triu(members.T @ members, 1).nonzero()
        types = self._item_types
        both = int(np.count_nonzero((types[first] * types[second]).sum(axis=1)))
        # Items with the same set of types are counted together: there are few such sets.
        sets = np.array([str(row) for row in types[items].tolil().rows], np.str_)
        _, examples, sizes = np.unique(sets, return_index=True, return_counts=True)
        distinct = types[items[examples]]
        sharing = int(sizes @ (_binary(distinct @ distinct.T) @ sizes) - len(items)) // 2
        apart = len(items) * (len(items) - 1) // 2 - len(first)
        table = [[both, len(first) - both], [sharing - both, apart - (sharing - both)]]
        return {"table": table, **independence_test(table)}

    def cross_validation(self) -> dict[str, float | None]:
        """Section 3.5: each tenth of the items is hidden, and its types predicted from the rest."""
        found = np.random.default_rng(0).permutation(_used(self._own))
        synsets, tallies = 0, []
        for hidden in np.array_split(found, FOLDS):
            kept = np.setdiff1d(found, hidden)
            keeping = _ones(kept, kept, (len(self._stems), len(self._stems)))
            mapping = self._of_right_pos(self._shared_types(self._widened(self._own @ keeping)))
            synsets += int(np.count_nonzero(mapping.sum(axis=1)))
            guesses, gold = _binary(self._own.T.tocsr()[hidden] @ mapping), self._item_types[hidden]
            tallies.append([table.sum(axis=1) for table in (guesses, gold, guesses * gold)])
        tally = np.concatenate(tallies, axis=1)
        guessed, true, right = tally[:, tally[0] > 0]
        return {
            "consistent_synsets": synsets / FOLDS,
            "hidden_items": len(found) / FOLDS,
            "predicted_items": len(guessed) / FOLDS,
            "some_type_right": _ratio(100 * (right > 0).sum(), len(right)),
            "every_type_right": _ratio(100 * (right == guessed).sum(), len(right)),
            "exact_types": _ratio(100 * ((right == guessed) & (right == true)).sum(), len(right)),
            "precision": _ratio(100 * right.sum(), guessed.sum()),
            "recall": _ratio(100 * right.sum(), true.sum()),
        }

    def proposals(self) -> pa.Table:
        """New entries: words that the grammar lacks, with the shared types of their synsets."""
        lexicon, members = self._lexicon, self._widened(self._own)
        synsets, kinds = self._of_right_pos(self._shared_types(members)).nonzero()
        words = lexicon.synsets["words"].take(synsets).to_pylist()
        support = defaultdict(list)
        for synset, kind, spellings in zip(synsets.tolist(), kinds.tolist(), words, strict=True):
            for word in spellings:
                if word.lower() not in self._known:
                    support[word.replace("_", " "), kind].append(synset)
        stems, names = self._stems.to_pylist(), lexicon.synset_name
        item_lists = members.tolil().rows
        rows = [
            {
                "stem": stem,
                "type": self._types[kind].as_py(),
                "pos": POS_LETTERS[self._type_pos[kind]],
                "synsets": [names[synset].as_py() for synset in backing],
                "evidence": sorted({stems[i] for synset in backing for i in item_lists[synset]}),
            }
            for (stem, kind), backing in support.items()
        ]
        table = pa.Table.from_pylist(rows, PROPOSAL_SCHEMA)
        return table.sort_by([("stem", "ascending"), ("type", "ascending")])

    def report(self) -> dict[str, Any]:
        return {
            "overlap": self.overlap(),
            "without_hypernyms": self.consistency(hypernyms=False),
            "with_hypernyms": self.consistency(hypernyms=True),
            "dependence": self.dependence(),
            "cross_validation": self.cross_validation(),
        }
