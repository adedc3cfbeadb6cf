import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensebeam.errors import SensebeamError
from sensebeam.hashing import ABSENT, find_row, key_table
from sensebeam.text import tokeniser
from sensebeam.text.characters import code_points, keys_of, strings_of
from sensebeam.text.repairs import repair
from sensebeam.text.tokeniser import (
    MAX_DOCUMENT_CHARACTERS,
    MAX_SENTENCE_TOKENS,
    join_documents,
    tokenise,
)
from tests.compiled import compiled

ANY_TEXT = st.text(st.characters() | st.sampled_from("ab Z.'\"\n\r-1’"), max_size=60)


def sentences(texts):
    """For each document its sentences, each with its tokens joined by bars."""
    tokens = tokenise(texts)
    words = strings_of(tokens.codes, tokens.start, tokens.end).to_pylist()
    joined = ["|".join(words[start:end]) for start, end in pairwise(tokens.sentence_tokens)]
    return [joined[start:end] for start, end in pairwise(tokens.document_sentences)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I can't, and DON'T.", "I|ca|n't|,|and|DO|N'T|."),
        ("I do n't know Tom 's", "I|do|n't|know|Tom|'s"),
        ("“It’s O'Neill's,” at six o'clock", "“|It|’s|O'Neill|'s|,|”|at|six|o'clock"),
        ("a mother-in-law's e-mail--sent", "a|mother|-|in|-|law|'s|e-mail|--|sent"),
        ("Dr. J. Lee of the U.S. paid $3,000.50", "Dr.|J.|Lee|of|the|U.S.|paid|$|3,000.50"),
        ("(see http://a.example/b?c=1, x@y.org)", "(|see|http://a.example/b?c=1|,|x@y.org|)"),
        ("cafe\u0301\u00a0👍🏽ok\0go", "cafe\u0301|👍🏽|ok|go"),
        ("a<b and c>d, <i>so</i>&nbsp;AT&amp;T", "a|<|b|and|c|>|d|,|so|AT&T"),
        ("cafÃ© donâ€™t, it`s <script>x<y</script>", "café|do|n’t|,|it|'s"),
        (
            "(a;b) at x.example/a-b, in /usr/bin, my_file.txt",
            "(|a|;|b|)|at|x.example/a-b|,|in|/usr/bin|,|my_file.txt",
        ),
        ("\ufeff`` wait... ''", "``|wait|...|''"),
    ],
)
def test_tokens(text, expected):
    assert sentences([text]) == [[expected]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It ran. it fell! Why?", ["It|ran|.", "it|fell|!", "Why|?"]),
        ('"Why?" he said. "Go." She went.', ['"|Why|?|"|he|said|.', '"|Go|.|"', "She|went|."]),
        ("He left the U.S. The end", ["He|left|the|U.S.", "The|end"]),
        ("The U.S. Army met Mr. Lee", ["The|U.S.|Army|met|Mr.|Lee"]),
        ("Lee et al. found it.[12] So", ["Lee|et|al|.|found|it|.", "So"]),
        ("<h1>Title</h1>One<br>line<br/><br/>Two", ["Title", "One|line", "Two"]),
        ("Title\r\n \r\nA long\r\nline\rhere", ["Title", "A|long|line|here"]),
    ],
)
def test_sentences(text, expected):
    assert sentences([text]) == [expected]


def test_empty_texts_have_no_sentences():
    assert sentences(["", "a", " \n"]) == [[], ["a"], []]
    assert sentences([]) == []


@given(st.lists(ANY_TEXT, max_size=4))
def test_documents_are_cut_alone_and_lose_only_space(texts):
    assert sentences(texts) == [sentences([text])[0] for text in texts]
    for text in texts:
        tokens, text = tokenise([text]), repair(text)[0]
        words = [text[start:end] for start, end in zip(tokens.start, tokens.end, strict=True)]
        assert strings_of(tokens.codes, tokens.start, tokens.end).to_pylist() == words
        assert "".join(words) == "".join(
            character
            for character in text
            if not character.isspace()
            and unicodedata.category(character) not in ("Cc", "Cs")
            and character not in "\u200b\ufeff"
        )


BITS = [*"aZ1.,;:?!-'\"”(/@ \n\0\xa0\u0301", ". ", "etc", "No", "re", "-LRB-", "word"]


@given(st.randoms(use_true_random=True))
def test_plain_text_is_cut_as_the_pattern_would_cut_it(random):
    codes = code_points(join_documents(["".join(random.choices(BITS, k=2000))])[0])
    hard = tokeniser._find_hard(codes)
    assert not hard.all()
    assert np.array_equal(tokeniser._cut(codes, hard), tokeniser._cut(codes, hard | True))


FLAWS = {"<i>": " ", "&#233;": "é", "&amp;amp;": "&", "â€™": "’", "[7]": " ", "x": "x", " ": " "}


@given(st.lists(st.lists(st.sampled_from(list(FLAWS)), max_size=8), max_size=3))
def test_tokens_of_mended_text_lead_back_to_the_original(documents):
    texts = ["".join(pieces) for pieces in documents]
    clean = [["".join(map(FLAWS.get, pieces))] for pieces in documents]
    assert sentences(texts) == [sentences(text)[0] for text in clean]
    tokens = tokenise(texts)
    codes, starts, start, end = tokens.as_written(tokens.start, tokens.end)
    assert starts.tolist() == join_documents(texts)[1].tolist()
    mended = [repair(word)[0] for word in strings_of(codes, start, end).to_pylist()]
    assert mended == strings_of(tokens.codes, tokens.start, tokens.end).to_pylist()


@pytest.mark.parametrize("unit", ["<a ", "<!--", "<script>a", "&amp", "[1,", "a_", "/a", "a:"])
def test_markup_that_never_closes_is_text(unit):
    text = unit * (100_000 // len(unit))
    tokens = tokenise([text])
    assert tokens.as_written(tokens.start, tokens.end)[3][-1] == len(text.strip())


@pytest.mark.parametrize("unit", ["word ", "a", "a.", "-", "a-", "1,", "'", "a@", "www.", "🇬🇧"])
def test_endless_text_is_cut_into_windows(unit):
    text = unit * (100_000 // len(unit))
    tokens = tokenise([text])
    assert 0 < np.diff(tokens.sentence_tokens).max() <= MAX_SENTENCE_TOKENS
    assert (tokens.end - tokens.start).sum() == len(text.replace(" ", ""))


def test_a_document_past_the_limit_is_refused():
    with pytest.raises(SensebeamError, match=f"limit is {MAX_DOCUMENT_CHARACTERS:,}"):
        tokenise(["short", "a" * (MAX_DOCUMENT_CHARACTERS + 1)])


@pytest.mark.parametrize(
    "spellings",
    [
        ["cafe", "CAFÉ", "cafe\u0301", "ｃａｆｅ"],
        ["give_up", "Give  up", "give-up", "give\r\nup"],
        ["adam's_apple", "Adam ’s apple"],
        ["field", "ﬁeld", "fi\xadeld"],
    ],
)
def test_spellings_share_a_key(spellings):
    assert len(set(keys_of(spellings))) == 1


def test_different_words_have_different_keys():
    words = ["apart", "a part", "us", "u.s.", "-", "--", "ill", "i'll"]
    assert len(set(keys_of(words))) == len(words)


def test_a_lone_surrogate_inside_a_span_is_replaced():
    span = np.array([0], np.int32), np.array([3], np.int32)
    assert strings_of(code_points("a\ud800b"), *span).to_pylist() == ["a\ufffdb"]


@given(st.lists(st.integers(-(2**63), 2**63 - 1), unique=True, min_size=1))
def test_key_table_equals_a_dict(keys):
    table = key_table(np.array(keys[1:], np.int64))
    assert [compiled(find_row)(table, key) for key in keys] == [ABSENT, *range(1, len(keys))]
