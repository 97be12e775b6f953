"""A card that is only a linked picture waits in Review."""

import pytest

import crawlers
from tests.crawlers.pages.test_strays import FIRST, TITLES, outcome, page
from tests.support.crawlers import fresh, run, titles
from tests.support.marking import Screen
from tests.support.review import answer, cases
from tests.webapp.test_stray_rows import serve, with_featured

pytestmark = pytest.mark.django_db

CARD = '<a class="hero" href="/shows/gala"><img src="/gala.jpg" alt="Winter Gala"></a>'
DATED = '<li><a href="/gala"><img src="/gala.jpg" alt="Winter Gala, 6 Feb 2027"></a></li>'


@pytest.mark.parametrize("at", [0, 2, 5])
@pytest.mark.parametrize(("kind", "card"), [("cards", CARD), ("items", DATED)])
def test_it_is_held_under_its_description(kind, card, at):
    extractor = crawlers.learn(page(kind), [FIRST])
    found, [held] = outcome(extractor, page(kind, card, at, after="<footer>Imprint</footer>"))
    assert found == TITLES
    assert held.parts["text"].startswith("Winter Gala")
    assert held.link.endswith("/gala")


@pytest.mark.parametrize(
    "picture",
    [
        '<a href="https://bank.example/offer"><img src="/ad.jpg" alt="Our sponsor"></a>',
        '<a href="/shows/2"><img src="/quiz.jpg" alt="Quiz Night"></a>',
        '<a href="/shows/later" rel="next"><img src="/arrow.png" alt="Later shows"></a>',
        '<img src="/rule.png" alt="6 Feb 2027">',
    ],
)
def test_other_pictures_do_not_wait(picture):
    assert outcome(crawlers.learn(page("cards"), [FIRST]), page("cards", picture)) == (TITLES, [])


def test_not_a_record_settles_it_and_no_other(server, editor):
    crawler = with_featured(server, "cards", CARD)
    [case] = cases(editor)
    assert "Winter Gala" in case.text_content()
    Screen.of(editor, crawler, row=crawler.rows.exclude(cause="").get().key)
    answer(editor, case, "dismiss")
    assert (fresh(crawler).held_count, titles(crawler)) == (0, TITLES)
    serve(server, "cards", CARD, 4)
    assert (run(crawler).held, titles(crawler)) == (0, TITLES)
    serve(server, "cards", CARD.replace("Winter Gala", "Spring Ball").replace("gala", "ball"))
    assert (run(crawler).held, titles(crawler)) == (1, TITLES)
