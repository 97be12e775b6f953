from crawlers.topics.sampling import SAMPLE_SIZE, draw_sample

MANY = range(50_000)


def test_few_texts_are_all_taken():
    assert draw_sample(["b", "a"], ()) == ["b", "a"]


def test_the_few_with_the_words_are_all_drawn_and_the_others_from_everywhere():
    rare = range(7, 50_000, 1000)
    sample = draw_sample(MANY, rare)
    assert len(sample) == SAMPLE_SIZE
    assert set(rare) <= set(sample)
    assert 900 < sum(key < 25_000 for key in sample) < 1100


def test_a_common_word_leaves_room_for_texts_without_it():
    common = range(0, 50_000, 10)
    assert sum(key not in common for key in draw_sample(MANY, common)) > SAMPLE_SIZE / 2


def test_the_sample_hardly_changes_when_a_few_texts_come_and_go():
    assert len(set(draw_sample(MANY, ())) - set(draw_sample(range(100, 50_100), ()))) < 20
