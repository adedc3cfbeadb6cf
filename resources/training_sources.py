"""The outside data that training learns from: `sensebeam.training.Sources`, read from disk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa

from sensebeam.arrays import Array
from sensebeam.corpus import SenseLabels
from sensebeam.home import Home, source_record
from sensebeam.resources.corpus import foreign_text
from sensebeam.resources.edges.gloss_corpus import gloss_corpus_files, read_gloss_tags
from sensebeam.resources.fetch.catalogue import CATALOGUE
from sensebeam.resources.fetch.nltk_data import corpus_folder, find_corpus, model_folder
from sensebeam.resources.fetch.source_folders import SourceFolders
from sensebeam.resources.labels import senses, shipped, tags
from sensebeam.resources.labels.texts import Sample, source_records
from sensebeam.resources.tagged import semcor
from sensebeam.resources.tagged.tagged_corpora import corpus_files, read_tagged_corpus
from sensebeam.resources.wordnets import verbnet, word_vectors, wordnet
from sensebeam.training import Dataset, T


@dataclass(frozen=True)
class TrainingSources:
    home: Home
    folder: Path | None = None  # of sources that the user has

    def semcor(self) -> Dataset[list[Callable[[], pa.Table]]]:
        paths = sorted(corpus_folder("semcor", self.home).absolute().glob("brown*/tagfiles/br-*"))
        record = source_record("semcor", semcor.LICENCE, paths)
        return Dataset([record], lambda: [partial(semcor.read_semcor, path) for path in paths])

    def own_corpora(self, paths: Sequence[Path]) -> list[tuple[Path, Dataset[pa.Table]]]:
        found = []
        for files in (files for path in paths for files in corpus_files(path)):
            record = source_record(files[0].name, "the user's", files)
            read = partial(read_tagged_corpus, self.home.path, *files)
            found.append((files[0], Dataset([record], read)))
        return found

    def _labels(
        self, name: str, samples: Sequence[Sample], read: Callable[[Path, Home], T]
    ) -> Dataset[T]:
        records = [source_record(f"model-labelled {name}", "Apache-2.0", [shipped(name)])]
        records += source_records(samples, self.home)
        return Dataset(records, partial(read, shipped(name), self.home))

    def tag_labels(self) -> Dataset[tuple[list[str], pa.Table]]:
        return self._labels("tags", tags.SAMPLES, tags.read_tag_labels)

    def foreign_text(self) -> Dataset[list[str]]:
        files = foreign_text.language_files(self.home)
        return Dataset(foreign_text.source_records(files), partial(foreign_text.read_texts, files))

    def first_names(self) -> Dataset[list[str]]:
        folder = find_corpus("names", self.home)
        paths = sorted(folder.glob("*male.txt")) if folder else []
        records = [source_record("names", "free for any use, with credit", paths)] if paths else []
        return Dataset(records, lambda: [n for p in paths for n in p.read_text("utf-8").split()])

    def sense_labels(self) -> Dataset[tuple[SenseLabels, SenseLabels]]:
        return self._labels("senses", senses.SAMPLES, senses.read_sense_labels)

    def word_vectors(self) -> Dataset[tuple[list[str], Array]]:
        path = model_folder("word2vec_sample", self.home) / word_vectors.WORD2VEC_SAMPLE
        record = source_record("word2vec_sample", word_vectors.LICENCE, [path])
        return Dataset([record], partial(word_vectors.read_word_vectors, path))

    def verbnet(self) -> Dataset[pa.Table]:
        folder = corpus_folder("verbnet3", self.home)
        record = source_record("verbnet3", verbnet.LICENCE, [folder])
        return Dataset([record], partial(verbnet.read_verbnet, folder))

    def gloss_tags(self) -> Dataset[pa.Table] | None:
        if not (paths := gloss_corpus_files(SourceFolders(self.home, self.folder))):
            return None
        record = source_record("glosstag", CATALOGUE["glosstag"].licence, paths)
        return Dataset([record], lambda: pa.concat_tables(map(read_gloss_tags, paths)))

    def wordnet_pointers(self) -> pa.Table:
        folder = corpus_folder("wordnet", self.home)
        return pa.concat_tables(wordnet.read_data_file(folder, p)[1] for p in wordnet.FILE_NAMES)

    def wordnet_instances(self) -> pa.Array:
        return wordnet.read_instances(corpus_folder("wordnet", self.home))
