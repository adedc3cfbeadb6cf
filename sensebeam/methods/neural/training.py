"""Trains an encoder, from the pretrained model to its ONNX files."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers.models import Unigram
from tokenizers.pre_tokenizers import Metaspace

from sensebeam.arrays import Array, padded_runs
from sensebeam.batch import Batch
from sensebeam.corpus import TaggedCorpus
from sensebeam.errors import SensebeamError
from sensebeam.methods.neural.contexts import read_contexts
from sensebeam.methods.neural.encoder import CONTEXT, TOKENIZER, model_file
from sensebeam.methods.neural.export import export_context, export_words
from sensebeam.methods.neural.fine_tuning import fine_tune
from sensebeam.methods.neural.glosses import gloss_vectors
from sensebeam.methods.neural.learner import Learner
from sensebeam.methods.neural.sessions import open_session
from sensebeam.methods.neural.sizes import GLOSS_ENCODER, REVISIONS, Size
from sensebeam.methods.neural.synset_encoder import SynsetEncoder
from sensebeam.methods.neural.training_sets import (
    Step,
    TrainingSet,
    make_training_sets,
    plan_steps,
    sense_tags,
)
from sensebeam.methods.neural.two_towers import TwoTowers
from sensebeam.methods.neural.windows import PASSAGES, SENTENCES, WindowCutter
from sensebeam.methods.neural.word_encoder import (
    ContextEncoder,
    PooledEncoder,
    WordEncoder,
    cut_in_two,
)
from sensebeam.methods.neural.word_layers import LAYOUTS
from sensebeam.methods.neural.wordnet_text import WordNetText
from sensebeam.progress import say
from sensebeam.wordnet.lexicon import Lexicon

_SAMPLE_PIECES = 20_000  # from which linear maps get their first values


@dataclass(frozen=True)
class Material:
    """All that an encoder learns from."""

    lexicon: Lexicon
    corpus: TaggedCorpus  # `gold` leaves out what must not be learnt
    pointers: Mapping[str, Any]  # a sparse matrix over synsets for each of WordNet's relations
    gloss_tags: tuple[Array, Array]  # each tag's synset and sense, in the order of the text
    labels: tuple[Batch, Array] | None  # running text, and a teacher's weight for each candidate
    # Then any synset may be any other's rival, and words come in more pieces, which are pooled.
    multilingual: bool = False


@dataclass(frozen=True)
class Trained:
    words: WordEncoder
    arrays: dict[str, Array]
    counts: dict[str, int]


def load_pretrained(name: str) -> tuple[Any, Any]:
    """The model and tokeniser of a folder or of a name on huggingface.co. Runs none of its code."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source: dict[str, Any] = {"revision": REVISIONS.get(name, "main"), "trust_remote_code": False}
    try:
        model = transformers.AutoModel.from_pretrained(
            name, dtype=torch.float32, use_safetensors=True, **source
        )
        return model, transformers.AutoTokenizer.from_pretrained(name, **source)
    except (OSError, ValueError) as error:
        raise SensebeamError(
            f"The encoder '{name}' cannot be loaded ({str(error).splitlines()[0]}). Give "
            "--encoder small, base, large, or a model with safetensors weights: a folder, or a "
            "name on huggingface.co."
        ) from None


def train_encoder(
    material: Material, size: Size, max_steps: int | None, work: Path, folder: Path
) -> Trained:
    """Writes its models to `folder`. Keeps its progress in `work`, and goes on from that."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cpu" and not size.word_layers and not max_steps:
        raise SensebeamError(
            f"Training {size.encoder} would take days on a CPU, and torch finds no GPU here. "
            "Use --encoder base, or install a pack that was made where there is a GPU."
        )
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each step's shape
    say(f"Fine-tuning {size.encoder} on the {'GPU' if device == 'cuda' else 'CPU'}")
    lexicon, corpus = material.lexicon, material.corpus
    transformer, tokenizer = load_pretrained(size.encoder)
    if transformer.config.model_type not in LAYOUTS:
        raise SensebeamError(
            f"The encoder '{size.encoder}' is a {transformer.config.model_type} model. "
            f"Give --encoder one of these types: {', '.join(LAYOUTS)}."
        )
    if isinstance(tokenizer.backend_tokenizer.model, Unigram):
        # The cutter spaces the tokens. SentencePiece would put a space before a comma too.
        tokenizer.backend_tokenizer.pre_tokenizer = Metaspace(prepend_scheme="never")
    cutter = WindowCutter(tokenizer.backend_tokenizer, SENTENCES if size.word_layers else PASSAGES)
    cutter.tokenizer.save(str(folder / TOKENIZER))
    wordnet = WordNetText(lexicon)
    texts = {
        "corpus": (corpus.batch, corpus.gold),
        "examples": wordnet.examples(),
        "definitions": wordnet.definitions(*material.gloss_tags),
    }
    if material.labels and material.labels[1].any():
        texts["labels"] = material.labels
    tags = sense_tags(texts, len(lexicon.sense_key))
    sets = make_training_sets(texts, tags, cutter)
    plan = plan_steps(sets, size, max_steps)
    sample = plan[: _SAMPLE_PIECES // size.pieces_a_step]
    every = np.arange(len(lexicon.synset_id))
    synsets = every if material.multilingual else lexicon.ambiguous_synsets()
    glosses = _kept_glosses(lexicon, synsets, device, work / "glosses.npy")
    synset_row = np.zeros(len(lexicon.synset_id), np.int32)
    synset_row[synsets] = np.arange(len(synsets))
    sense_row = synset_row[lexicon.sense_synset]

    torch.manual_seed(0)
    synset_encoder = SynsetEncoder(synsets, glosses, material.pointers, lexicon.synset_lexfile)
    if size.word_layers:
        say("Freezing the lower layers")
        text = [_pieces(sets[step.kind], step) for step in sample]
        context, words = cut_in_two(transformer, size, text, glosses.shape[1])
        if material.multilingual:
            context = PooledEncoder(context.transformer)
        _keep_context(context, work / "frozen", folder)
        contexts = _contexts(sets, plan, folder, work)
        learner = Learner(words, synset_encoder, sense_row, sets, contexts)
    else:
        context = PooledEncoder(transformer)
        learner = TwoTowers(context, synset_encoder, sense_row, sets, wordnet, cutter)
    learner.to(device).aim_at_glosses(sample)
    fine_tune(learner, plan, size.rate, work / "checkpoint.pt")
    vectors, sense_row = learner.sense_vectors()

    say("Exporting the encoder to ONNX")
    if not size.word_layers:
        export_context(context, folder)
    export_words(learner.words, folder)
    arrays = {"vectors": vectors, "sense_row": sense_row, "sense_tags": tags}
    arrays["parts_of_speech"] = learner.pos_vectors().detach().cpu().numpy()
    counts = {"steps": len(plan)}
    for kind, data in sets.items():
        lengths = np.diff(data.windows.window_pieces)
        counts[f"{kind}_tags"] = len(data.windows.words)
        counts[f"{kind}_pieces"] = sum(
            int(lengths[step.windows].sum()) for step in plan if step.kind == kind
        )
    return Trained(learner.words.cpu(), arrays, counts)


def _kept_glosses(lexicon: Lexicon, synsets: Array, device: str, path: Path) -> Array:
    if not path.exists():
        model, tokenizer = load_pretrained(GLOSS_ENCODER)
        draft = path.with_name("draft.npy")
        np.save(draft, gloss_vectors(lexicon, synsets, model.to(device), tokenizer))
        draft.replace(path)
    return np.load(path)


def _keep_context(context: ContextEncoder, kept: Path, folder: Path) -> None:
    """A resumed run must end with the very layers whose states it has stored."""
    if not kept.exists():
        draft = kept.with_suffix(".draft")
        draft.mkdir(exist_ok=True)
        export_context(context, draft)
        draft.rename(kept)
    shutil.copytree(kept, folder, dirs_exist_ok=True)


def _pieces(data: TrainingSet, step: Step) -> tuple[torch.Tensor, torch.Tensor]:
    pieces, real = padded_runs(data.windows.window_pieces, step.windows)
    return torch.tensor(data.windows.pieces[pieces]), torch.tensor(real)


def _contexts(
    sets: Mapping[str, TrainingSet], plan: Sequence[Step], folder: Path, work: Path
) -> dict[str, Array]:
    """In int8: it is twice as fast, and the word layers learn to live with its errors."""
    session = open_session(folder / model_file(CONTEXT, quantised=True))
    contexts = {}
    for kind, data in sets.items():
        if chosen := [step.windows for step in plan if step.kind == kind]:
            needed, threads = np.unique(np.concatenate(chosen)), torch.get_num_threads()
            contexts[kind] = read_contexts(session, data.windows, needed, work / kind, threads)
    return contexts
