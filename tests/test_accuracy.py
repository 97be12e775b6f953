from benchmarks.accuracy import score_case
from benchmarks.cases import Case

SHOWS = [("20:30", "Blue Hour"), ("21:00", "Quiz Night"), ("19:30", "Copper and Tin"), ("22:00", "Slow Comet")]


def label(time, title):
    return {"marks": {"time": {"text": time}, "title": {"text": title}}}


def feed_case(labelled):
    items = "".join(f"<item><title>{time} - {title}</title></item>" for time, title in SHOWS)
    rows = [{"row": number, **label(*show)} for number, show in enumerate(labelled)]
    return Case("feed", f"<rss><channel>{items}</channel></rss>".encode(), None, rows)


def page_case(labelled):
    items = "".join(f"<li><b>{time}</b> <i>{title}</i></li>" for time, title in SHOWS)
    return Case("page", f"<html><ul>{items}</ul>".encode(), None, [label(*show) for show in labelled])


def test_records_that_are_as_labelled_count_as_right():
    for case in (feed_case(SHOWS), page_case(SHOWS)):
        score = score_case(case)[1]
        assert (score.right, score.wrong) == (1, 0)


def test_a_record_with_another_value_than_its_label_counts_as_wrong():
    labelled = [*SHOWS[:3], ("22:00", "Comet")]
    for case in (feed_case(labelled), page_case(labelled)):
        score = score_case(case)[1]
        assert (score.right, score.wrong, score.missed) == (2 / 3, 1 / 3, [3])
