"""Trains what each method needs, and trains again what a home has but cannot use."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sensebeam.errors import SensebeamError
from sensebeam.extras import install_command
from sensebeam.home import Home
from sensebeam.methods import DEFAULT_METHOD, MethodSpec, method_specs
from sensebeam.options import ENGLISH, METHODS, WN30
from sensebeam.pipelines.runner import Runner
from sensebeam.precompile import compile_kernels
from sensebeam.progress import say
from sensebeam.resources.training_sources import TrainingSources
from sensebeam.text.spacy_model import has_spacy
from sensebeam.text.training import train as front_end
from sensebeam.training import Job, frequencies


def default_methods(home: Home) -> list[str]:
    """All that are not costly, and have what they need."""
    specs = (method_specs()[name] for name in METHODS)
    cheap = (spec for spec in specs if not any(part.costly for part in spec.parts.values()))
    return [spec.name for spec in cheap if _can_train(home, spec)]


def _can_train(home: Home, method: MethodSpec) -> bool:
    if method.needs_frames and not has_spacy(home):
        cure = f"`{install_command('spacy')}` and `sensebeam fetch spacy`"
        say(f"Going on without {method.name}. To train it, run {cure}.")
        return False
    return True


def training_job(
    home: Home,
    runner: Runner,
    sources: Path | None = None,
    corpora: tuple[Path, ...] = (),
    semcor_only: bool = False,
    **options: Any,
) -> Job:
    if home.name != WN30 and home.language == ENGLISH:
        home = home.root  # whose models serve every English lexicon
    return Job(home, runner, TrainingSources(home, sources), options, corpora, semcor_only)


def train_models(job: Job, methods: Sequence[str] = ()) -> None:
    if job.home.language != ENGLISH:
        if job.corpora or job.semcor_only:
            raise SensebeamError("Models learn only from English. Drop --language or the corpus.")
        for method in methods or [DEFAULT_METHOD]:
            job.train(method_specs()[method])
        return
    job.home.open("graph")  # fail before any work
    frequencies.train(job)
    front_end.train(job)
    for method in methods or default_methods(job.home):
        job.train(method_specs()[method])
        compile_kernels(job.home, method)


def retrain_unusable(job: Job) -> None:
    """Each method whose parts are present but stale or damaged, with the options that it had."""
    for method in method_specs().values():
        problems = {name: job.home.problem(name) for name in method.parts if job.home.has(name)}
        costly = [
            name for name, problem in problems.items() if problem and method.parts[name].costly
        ]
        if costly:  # only its user knows which sources it was trained with
            say(f"The home {problems[costly[0]]}. Run `{method.parts[costly[0]].command}`.")
        elif any(problems.values()) and _can_train(job.home, method):
            job.with_options(**_stored_options(job.home, method)).train(method)


def _stored_options(home: Home, method: MethodSpec) -> dict[str, Any]:
    names = {option.name for option in method.training_options}
    manifests = filter(None, map(home.manifest, method.parts))
    return {k: v for each in manifests for k, v in each["settings"].items() if k in names}
