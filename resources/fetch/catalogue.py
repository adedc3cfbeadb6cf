"""What `sensebeam fetch` can get: each source's licence, folder, address and checksum."""

from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Listing:
    folder: str  # under --sources, or the home's sources
    title: str
    licence: str
    opt_in: bool = False  # used only when named with --with
    needs: tuple[str, ...] = ()  # to be mapped to WordNet 3.0


@dataclass(frozen=True)
class RemoteFile:
    source: str
    path: str  # in the source's folder: the file, or for an archive its members' folder
    url: str
    sha256: str | None  # of a .gz file, that of its content
    members: tuple[str, ...] = ()  # the names of the files to take from an archive
    git_tree: str | None = None  # with no SHA-256: where its commit's blob hashes are listed
    as_sent: bool = False  # the SHA-256 is of a .gz file's own bytes


@dataclass(frozen=True)
class CondaPackage:
    path: str  # in the channel conda-forge
    sha256: str
    prefix: str  # of the members that are of use
    unpacked_bytes: int | None = None


@dataclass(frozen=True)
class LanguageModel:
    name: str
    licence: str
    package: CondaPackage

    @property
    def non_commercial(self) -> bool:
        return "-NC" in self.licence


def _spacy_package(name: str, sha256: str) -> CondaPackage:
    path = f"noarch/spacy-model-{name}-3.8.0-pyhd8ed1ab_0.conda"
    return CondaPackage(path, sha256, f"site-packages/{name}/{name}-3.8.0/")


# It is published for linux-64 alone, but holds only data, so it serves every platform.
NLTK_DATA = CondaPackage(
    "linux-64/nltk_data-2022.05.27-ha770c72_0.tar.bz2",
    "d29646b53ef23631c7ce77058ef4523531b31b307e960c5225a4af2c0690ef3e",
    "lib/nltk_data/",
    3_640_000_000,
)
SPACY_MODEL = _spacy_package(
    "en_core_web_sm", "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
)
CATALOGUE = {
    "glosstag": Listing("glosstag", "Princeton WordNet Gloss Corpus", "WordNet licence"),
    "xwn": Listing(
        "xwn",
        "eXtended WordNet 2.0",
        "XWN licence (WordNet-style)",
        needs=("upc-mappings", "sense-indexes"),
    ),
    "domains": Listing(
        "wn-domains",
        "WordNet Domains",
        "CC BY 3.0 as reported; no licence file",
        needs=("upc-mappings",),
    ),
    "syntagnet": Listing("syntagnet", "SyntagNet 1.0", "CC BY-NC-SA 4.0 (non-commercial)", True),
    "upc-mappings": Listing("upc-mappings", "UPC's WordNet maps", "WN-Map licence (WordNet-style)"),
    "sense-indexes": Listing("wn-sense-indexes", "Senses of older WordNets", "WordNet licence"),
    "cili": Listing("cili", "Collaborative Interlingual Index", "CC BY 4.0"),
    "oewn": Listing("oewn", "Open English WordNet 2025", "CC BY 4.0 and the WordNet licence"),
    "erg": Listing("erg", "Lexicon of the English Resource Grammar", "ERG licence (MIT-like)"),
}


def _rows(name: str) -> list[list[str]]:
    text = (files(__package__) / name).read_text(encoding="utf-8")
    return [line.split("\t") for line in text.splitlines() if not line.startswith("#")]


def language_models() -> dict[str, LanguageModel]:
    """spaCy's, by language."""
    models = {}
    for language, licence, sha256 in _rows("spacy_models.tsv"):
        name = f"{language}_core_news_md"
        models[language] = LanguageModel(name, licence, _spacy_package(name, sha256))
    return models


def remote_files() -> list[RemoteFile]:
    found = []
    for source, path, url, check, *members in _rows("catalogue.tsv"):
        sha256, tree = (None, check) if "://" in check else (check.strip("-") or None, None)
        as_sent, sha256 = check.startswith("sent:"), sha256 and sha256.removeprefix("sent:")
        found.append(RemoteFile(source, path, url, sha256, tuple(members), tree, as_sent))
    return found
