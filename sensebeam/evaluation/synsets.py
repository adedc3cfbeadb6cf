"""Keys whose senses are WordNet 3.0's synsets, as other languages' are. A satellite is `-a`."""

import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.evaluation import Key, renamed, senses_in
from sensebeam.wordnet.lexicon import Lexicon, pos_codes


def _ids(lexicon: Lexicon, wn30: Lexicon, senses: list[int]) -> list[str | None]:
    numbers = lexicon.synset_wn30[lexicon.sense_synset[senses]]
    ids = wn30.synset_id.take(pa.array(numbers, mask=numbers < 0))
    return pc.replace_substring(ids, "-s", "-a").to_pylist()


def as_synsets(key: Key, lexicon: Lexicon, wn30: Lexicon) -> Key:
    """From this lexicon's sense keys. One that has no synset in 3.0 stays."""
    keys = senses_in(key)
    senses = lexicon.find_senses(pa.array(keys, pa.string())).tolist()
    found = zip(keys, senses, _ids(lexicon, wn30, senses), strict=True)
    return renamed(key, {name: synset for name, sense, synset in found if sense >= 0 and synset})


def as_senses(key: Key, tokens: pa.Table, lexicon: Lexicon, wn30: Lexicon) -> Key:
    """The keys of each instance's own lemma. A synset that the lemma lacks stays."""
    instances = tokens.filter(pc.is_valid(tokens["instance"]))
    entries = lexicon.find_entries(instances["lemma"], pos_codes(instances["pos"])).tolist()
    names: dict[int, dict] = {-1: {}}
    for entry in set(entries) - {-1}:
        senses = list(lexicon.senses_of(entry))
        keys = lexicon.sense_key.take(senses).to_pylist()
        names[entry] = dict(zip(_ids(lexicon, wn30, senses), keys, strict=True))
    own = dict(zip(instances["instance"].to_pylist(), map(names.get, entries), strict=True))
    return {
        instance: {own[instance].get(synset, synset): share for synset, share in shares.items()}
        for instance, shares in key.items()
    }
