"""Fine-tunes the encoder, then learns how to weigh it against hybrid."""

import hashlib
import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, best_in_runs
from sensebeam.batch import Batch
from sensebeam.corpus import SenseLabels, TaggedCorpus
from sensebeam.extras import require
from sensebeam.graph.relations import incidence
from sensebeam.home import Recipe, source_record
from sensebeam.methods.hybrid import carrying
from sensebeam.methods.hybrid import train as hybrid
from sensebeam.methods.neural import MULTILINGUAL_PART
from sensebeam.methods.neural.combiner import INPUTS, Evidence, fit_weights
from sensebeam.methods.neural.sizes import GLOSS_ENCODER, LICENCES, multilingual_size, size_of
from sensebeam.options import Options
from sensebeam.progress import say
from sensebeam.text.front_end import load_front_end
from sensebeam.text.training import train as front_end
from sensebeam.tokens import NAME_TAG
from sensebeam.training import Dataset, Job, corpus

_HELD_OUT = slice(5, None, 14)  # of SemCor's documents


def train(job: Job) -> None:
    train_encoder(job)
    require("neural-tagging")
    hybrid.train(job)
    recipe = Recipe("neural", ("encoder", "hybrid"), settings={"inputs": list(INPUTS)})
    if job.home.is_current(recipe):
        return
    say("Weighing the encoder against hybrid on held-out documents")
    evidence, gold = held_out_evidence(job)
    weights = fit_weights(evidence, gold)
    starts = evidence.offsets[:-1]
    scored = (np.add.reduceat(gold, starts) > 0) & (np.diff(evidence.offsets) > 1)
    right = gold[best_in_runs(evidence.probabilities(weights), evidence.offsets)][scored]
    with job.home.build(recipe) as draft:
        draft.save_arrays({"weights": weights})
        draft.counts.update(held_out_words=len(right), held_out_right=int(right.sum()))
    say(f"  {right.sum():,} of their {len(right):,} ambiguous words are right")


def train_carried(job: Job) -> None:
    """One encoder serves all other languages. It is kept beside the English one."""
    carrying.train(job)
    train_encoder(replace(job, home=job.home.root), multilingual=True)


def held_out_evidence(job: Job) -> tuple[Evidence, Array]:
    """The evidence for the candidates of documents that the encoder never saw, and their gold."""
    from sensebeam.methods.neural.encoder import Encoder
    from sensebeam.methods.neural.sessions import fastest_device

    whole = TaggedCorpus.open(job.home, job.lexicon)
    chosen = _is_held_out(whole.tokens)
    held_out = TaggedCorpus.from_tokens(whole.tokens.filter(chosen), job.lexicon)
    probability = job.home.open("hybrid").array("held_out_probability")
    encoder = Encoder(job.home.open("encoder"), fastest_device())
    batch = held_out.batch
    evidence = Evidence.gather(
        batch,
        encoder.score(batch),
        probability[chosen[whole.batch.candidate_token]],
        encoder.sense_tags,
    )
    return evidence, held_out.gold & ~_is_name(held_out.tokens)[batch.candidate_token]


def train_encoder(job: Job, multilingual: bool = False) -> None:
    """This takes long, so the home's is kept, whichever release's recipe and labels trained it."""
    corpus.train(job)
    front_end.train(job)
    home, part = job.home, MULTILINGUAL_PART if multilingual else "encoder"
    stored = home.manifest(part) or {"settings": {}, "sources": []}
    named = job.option("encoder") or stored["settings"].get("encoder", "small")
    size = multilingual_size(named) if multilingual else size_of(named)
    gloss_tags = job.sources.gloss_tags()
    sources = [_model_record(name) for name in dict.fromkeys([size.encoder, GLOSS_ENCODER])]
    sources += gloss_tags.records if gloss_tags else []
    if (
        not home.problem(part)
        and all(source in stored["sources"] for source in sources)
        and stored["settings"]["max_steps"] == job.option("max_steps")
        and stored["settings"]["encoder"] == size.encoder
    ):
        return
    settings = asdict(size) | {"max_steps": job.option("max_steps")}
    taught = "labels" in size.passes[0] and not job.prepared_corpus
    labels = job.sources.sense_labels() if taught else None
    sources += labels.records if labels else []
    # The front end reads the labels' text, but a new one is no reason to train again.
    recipe = Recipe(part, ("lexicon", "corpus"), sources, settings)
    if not gloss_tags:
        say("Training without tagged glosses. `sensebeam fetch glosstag` or --sources adds them.")
    require("neural")
    from sensebeam.methods.neural import training

    whole = TaggedCorpus.open(home, job.lexicon)
    ignored = _is_held_out(whole.tokens) | _is_name(whole.tokens)
    material = training.Material(
        job.lexicon,
        replace(whole, gold=whole.gold & ~ignored[whole.batch.candidate_token]),
        _pointers(job),
        _gloss_tags(job, gloss_tags),
        _labelled(job, labels.read()[0]) if labels else None,
        multilingual,
    )
    work = _work_folder(job, recipe)
    with home.build(recipe) as draft:  # whose lock also guards the checkpoint
        work.mkdir(parents=True, exist_ok=True)
        trained = training.train_encoder(material, size, job.option("max_steps"), work, draft.path)
        draft.save_arrays(trained.arrays)
        draft.counts.update(trained.counts)
    shutil.rmtree(work, ignore_errors=True)


def _labelled(job: Job, labels: SenseLabels) -> tuple[Batch, Array]:
    batch = load_front_end(job.home, job.lexicon, Options()).analyse(labels.texts)
    return batch, labels.weights(batch, job.lexicon)


def _work_folder(job: Job, recipe: Recipe) -> Path:
    """Where training by this recipe, and no other, keeps its progress."""
    parts = (*recipe.needs, "front-end")
    origin = [asdict(recipe), [job.home.open(name).fingerprint for name in parts]]
    digest = hashlib.sha256(json.dumps(origin).encode()).hexdigest()[:16]
    return job.home.folder(".checkpoints") / digest


def _model_record(name: str) -> dict[str, str]:
    licence = LICENCES.get(name, "see the model's own terms")
    if Path(name).is_absolute():
        return source_record(name, licence, [Path(name)])
    return {"name": name, "licence": licence, "sha256": ""}  # the hub's client checks its files


def _is_held_out(tokens: pa.Table) -> Array:
    """For each token. The user's own documents are all learnt from."""
    names = sorted(pc.unique(tokens["doc_id"]).to_pylist())
    semcor = [name for name in names if name.startswith("br-")]
    return np.asarray(pc.is_in(tokens["doc_id"], pa.array(semcor[_HELD_OUT], pa.string())))


def _is_name(tokens: pa.Table) -> Array:
    return np.asarray(pc.equal(tokens["tag"], NAME_TAG).fill_null(False))


def _pointers(job: Job) -> dict[str, Any]:
    """From WordNet itself, not the graph, so that a change of sources leaves the encoder alone."""
    table = job.sources.wordnet_pointers()
    start, end = (job.lexicon.find_synsets(table[name]) for name in ("start", "end"))
    size = len(job.lexicon.synset_id)
    pointers = {}
    for label in pc.unique(table["label"]).to_pylist():
        kept = np.asarray(pc.equal(table["label"], label))
        pointers[label] = incidence(start[kept], end[kept], (size, size))
    return pointers


def _gloss_tags(job: Job, dataset: Dataset[pa.Table] | None) -> tuple[Array, Array]:
    if not dataset:
        return np.empty(0, np.int32), np.empty(0, np.int32)
    tags = dataset.read().filter(pc.field("part") == "def")
    synsets = job.lexicon.find_synsets(tags["synset"])
    senses = job.lexicon.find_senses(tags["sense_key"])
    known = (synsets >= 0) & (senses >= 0)
    return synsets[known], senses[known]
