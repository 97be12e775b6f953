import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlers import FieldmarkError
from crawlers.search.query import in_terms, parse_query, plain, snippet
from crawlers.search.terms import COMMON_WORDS, MAX_VOCABULARY_BYTES, STEMMERS, language_for, terms_of, words_of


def written(typed):
    query = parse_query(typed)
    groups = [" | ".join(" ".join(phrase) for phrase in group) for group in query.groups]
    return groups + [f"-{' '.join(phrase)}" for phrase in query.excluded]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("flood dyke", ["flood", "dyke"]),
        ('"town hall" -"main road" -rain', ["town hall", "-main road", "-rain"]),
        ("“town hall” –rain", ["town hall", "-rain"]),
        ('"left open', ["left open"]),
        ("R&B e-mail", ["R B", "e mail"]),
        ("act - hall", ["act", "hall"]),
        ('"a"-b', ["a", "b"]),
        ("a OR b OR c d AND e", ["a | b | c", "d", "e"]),
        ("OR", ["OR"]),
        ("to be or not", ["to", "be", "or", "not"]),
        ("東京", ["東 京"]),
        ("", []),
    ],
)
def test_a_query_is_read_as_it_is_meant(typed, meant):
    assert written(typed) == meant


@pytest.mark.parametrize(("typed", "cause"), [("***", "letter"), ("a" * 501, "500"), ("a " * 61, "60 words")])
def test_a_query_that_cannot_be_searched_says_why(typed, cause):
    with pytest.raises(FieldmarkError, match=cause):
        parse_query(typed)


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "Flooded", "floods"),
        ("en", "CAFÉ", "cafe"),
        ("en", "ﬁre", "fire"),
        ("nl", "overstromingen", "over\xadstroming"),
        ("de", "Straßen", "STRASSE"),
        ("pl", "Łódź", "lodz"),
        ("tr", "İstanbul", "istanbul"),
        ("ru", "наводнения", "Наводнение"),
    ],
)
def test_forms_of_a_word_have_one_term(language, one, other):
    assert terms_of(words_of(one), language) == terms_of(words_of(other), language)


def test_every_language_that_is_told_has_a_stemmer():
    assert set(STEMMERS.values()) == set(COMMON_WORDS)
    assert all(terms_of(["12"], code) == f" {code}12 " for code in STEMMERS)


def test_the_words_tell_the_language_before_the_declaration_does():
    assert language_for(words_of("Het water van de rivier is gezakt"), "en-US") == "nl"
    assert [language_for(["Lanterns"], declared) for declared in ("nb_NO", "ja", None)] == ["no", "en", "en"]


def test_a_text_with_an_endless_vocabulary_is_cut_short():
    terms = terms_of([str(number) * 8 for number in range(10_000, 40_000)], "en")
    assert MAX_VOCABULARY_BYTES / 2 < len(terms) < MAX_VOCABULARY_BYTES


def marked(text, typed):
    pieces = snippet(text, terms_of(words_of(text), "en"), in_terms(parse_query(typed).sought, ["en"]))
    return "".join(f"[{piece.text}]" if piece.is_hit else piece.text for piece in pieces)


def test_a_snippet_marks_each_form_and_whole_phrases_only():
    text = "“Floods” closed the town\n hall, and the town flooded."
    assert marked(text, 'flood "town hall"') == "“[Floods]” closed the [town hall], and the town [flooded]."


def test_a_snippet_shows_where_the_words_come_together():
    filler = " so" * 100
    shown = marked(f"flood{filler} a dyke against the flood{filler}", "flood dyke")
    assert shown.startswith("… so so")
    assert shown.endswith("so …")
    assert "[dyke] against the [flood]" in shown


@given(st.text(), st.text(max_size=12))
def test_any_text_has_a_term_for_each_word_and_a_snippet(text, typed):
    terms = terms_of(words_of(text), "en")
    assert len(terms.split()) == len(words_of(text))
    phrases = in_terms([tuple(words_of(text)[1:3]) or ("a",), tuple(words_of(typed)) or ("b",)], ["en"])
    assert plain(snippet(text, terms, phrases, whole=True)).split() == text.split()
