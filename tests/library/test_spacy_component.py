import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Token

from sensebeam import SensebeamError
from sensebeam.text.spacy_model import load_spacy

TEXT = "He ate  the potato chips. They saw the log by the bank. Herons nest in tall trees."


@pytest.fixture(scope="module")
def nlp(home):
    nlp = load_spacy(home, parser=True)
    nlp.add_pipe("sensebeam", config={"home": str(home.path), "options": {"top_k": 2}})
    return nlp


def senses(tokens):
    return [(token.text, token._.sense and token._.sense.sense_key) for token in tokens]


def test_it_follows_a_full_pipeline_and_survives_storage(nlp):
    tagged = nlp(TEXT)
    doc = Doc(nlp.vocab).from_bytes(tagged.to_bytes())
    lemmas = [token._.sense and token._.sense.lemma for token in doc[:7]]
    assert lemmas == [None, "eat", None, None, "potato_chip", "potato_chip", None]
    assert doc._.senses[-1].sentence == 2
    stored = DocBin(docs=[tagged], store_user_data=True).to_bytes()
    (binned,) = DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab)
    assert binned._.senses == doc._.senses == tagged._.senses
    component = pickle.loads(pickle.dumps(nlp.get_pipe("sensebeam")))
    assert component(nlp.make_doc("A dog"))._.senses[0].lemma == "dog"


def test_a_doc_that_the_first_release_stored_keeps_its_senses(nlp):
    doc = nlp.make_doc("A dog")
    row = ("0", 0, 2, 5, "dog", "dog", "n", "dog%1:18:01::", "10114209-n", "frump.n.01", 0.5, "")
    doc.user_data["sensebeam"] = [(*row, 1, None, None)]
    doc = Doc(nlp.vocab).from_bytes(doc.to_bytes())
    assert senses(doc) == [("A", None), ("dog", "dog%1:18:01::")]
    assert [word.rank for word in nlp.get_pipe("sensebeam")(doc)._.senses] == [1, 2]


def test_senses_stay_on_their_words_when_docs_are_cut_and_joined(nlp):
    doc = nlp(TEXT)
    sentences = list(doc.sents)[::-1]
    parts = [sentence.as_doc(copy_user_data=True) for sentence in sentences]
    assert list(map(senses, parts)) == list(map(senses, sentences))
    joined = Doc.from_docs(parts)
    assert senses(joined) == [pair for sentence in sentences for pair in senses(sentence)]
    assert len(joined._.senses) == len(doc._.senses) > 10
    assert all(joined.text[word.start : word.end] == word.text for word in joined._.senses)
    assert doc[1:5].as_doc(copy_user_data=True)[-1]._.sense is None  # half of potato_chip


def test_parts_of_two_docs_keep_their_senses_where_their_offsets_meet(nlp):
    first, second = nlp("A dog ran. It sat."), nlp("A cat sat. Herons nest.")
    spans = [first[:4], second[4:]]
    joined = Doc.from_docs([span.as_doc(copy_user_data=True) for span in spans])
    assert senses(joined) == senses(spans[0]) + senses(spans[1])
    assert [word.text for word in joined._.senses if word.rank == 1][1:3] == ["ran", "Herons"]


def test_senses_survive_merging_and_tagging_again_replaces_them(nlp, home):
    doc = nlp(TEXT)
    with doc.retokenize() as retokeniser:
        retokeniser.merge(doc[4:6])
    assert doc[4]._.sense.lemma == "potato_chip"
    config = {"home": str(home.path), "options": {"min_confidence": 0.9}}
    spacy.blank("en").add_pipe("sensebeam", config=config)(doc)
    assert min(word.confidence for word in doc._.senses) >= 0.9


def test_a_pipeline_without_the_component_has_no_extension():
    script = """
import spacy, sensebeam.spacy_component
spacy.blank("en")
assert not spacy.tokens.Token.has_extension("sense")
assert not spacy.tokens.Doc.has_extension("senses")
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_users_own_extension_is_never_replaced(home, request):
    Token.set_extension("meaning", default="mine")
    request.addfinalizer(lambda: Token.remove_extension("meaning"))
    nlp = spacy.blank("en")
    with pytest.raises(SensebeamError, match=r"Token\._\.meaning is already in use"):
        nlp.add_pipe("sensebeam", config={"home": str(home.path), "attribute": "meaning"})
    nlp.add_pipe("sensebeam", config={"home": str(home.path), "attribute": "wordnet_sense"})
    doc = nlp("A dog")
    assert (doc[1]._.meaning, doc[1]._.wordnet_sense) == ("mine", doc._.wordnet_senses[0])
