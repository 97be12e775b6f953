from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from crawlers import Dafsa

WORDS = st.lists(st.text("abc", max_size=5), max_size=12)


def distinct_futures(words):
    """By Myhill and Nerode, the size of the minimal automaton."""
    prefixes = {word[:length] for word in words for length in range(len(word) + 1)} | {""}
    return len({frozenset(word[len(prefix) :] for word in words if word.startswith(prefix)) for prefix in prefixes})


@given(WORDS)
def test_it_accepts_exactly_its_words(words):
    dafsa = Dafsa(words)
    candidates = ("".join(letters) for length in range(7) for letters in product("abc", repeat=length))
    assert {word for word in candidates if word in dafsa} == set(words)
    assert sorted(map("".join, dafsa)) == sorted(set(words))


@given(WORDS)
def test_it_is_minimal(words):
    assert Dafsa(words).state_count == distinct_futures(words)


@given(st.lists(st.lists(st.text("ab", min_size=1, max_size=2), min_size=1, max_size=3), min_size=1, max_size=4))
def test_built_from_paths_it_equals_the_one_built_from_all_their_words(stages):
    steps = [(number, piece, number + 1) for number, pieces in enumerate(stages) for piece in pieces]
    words = {"".join(pieces) for pieces in product(*stages)}
    dafsa = Dafsa.from_paths(steps, 0, len(stages))
    assert set(map("".join, dafsa)) == words
    assert dafsa.state_count == distinct_futures(words)


def test_symbols_need_only_be_hashable():
    dafsa = Dafsa(iter([(1, None, ("a", 2)), ("x", None, ("a", 2))]))
    assert (1, None, ("a", 2)) in dafsa
    assert (1, None) not in dafsa
    assert dafsa.state_count == 4


def test_a_very_long_word_needs_no_deep_recursion():
    assert Dafsa(["a" * 20_000]).state_count == 20_001


def test_paths_too_many_to_list_make_a_small_automaton():
    steps = [(number, piece, number + 1) for number in range(60) for piece in ("a", "b")]
    assert Dafsa.from_paths(steps, 0, 60).state_count == 61
