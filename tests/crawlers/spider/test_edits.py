import pytest

from crawlers.spider.edits import (
    OldAddress,
    StoryVersion,
    is_locked,
    is_same_story,
    may_replace,
    story_number,
)
from crawlers.spider.passing import changed_lines, passing_lines
from crawlers.stories import parse_html

SITE = "https://paper.example"
DAY = "2031-03-10"
TEXT = [
    "A stretch of the harbour wall gave way after midnight on Monday, when the spring tide was at its highest.",
    "Nobody was hurt, but 3 fishing boats were damaged by falling stone and the quay road has been closed to traffic.",
    "The harbour master said cracks had been reported to the council in the autumn, and nothing was done then.",
    "Engineers will inspect the rest of the wall at low water tomorrow, and expect repairs to take several months.",
    "The ferry to the islands leaves from the north pier until further notice, and people should allow more time.",
    "The council has promised a statement after its emergency meeting, which is in the town hall this evening.",
]
OTHER = [
    "Pupils at the primary school have planted an orchard of forty apple trees beside their playing field this week.",
    "Parents raised the money with a sponsored walk, and a local nursery advised on which varieties grow well here.",
    "Their teacher hopes for a first harvest within five years, which will be pressed into juice for summer fairs.",
]
PAYWALL = (
    "Subscribe to read on. It costs one pound a week, and you can cancel whenever you like, with no questions asked."
)
WITH_FOUR = [line.replace("3", "4") for line in TEXT]


def version(text=TEXT, path="/news/48213/wall-gives-way", title="Wall gives way", day=DAY):
    return StoryVersion(SITE + path, title, day, "\n".join(text))


@pytest.mark.parametrize(
    ("path", "number"),
    [
        ("/news/48213/wall-gives-way", "48213"),
        ("/2031/03/10/wall-gives-way-48213.html", "48213"),
        ("/show.php?id=17", "17"),
        ("/a/wall-gives-way/9f3c2ab41d", "9f3c2ab41d"),
        ("/2031/03/10/wall-gives-way", ""),
        ("/weather/20310310/outlook", ""),
        ("/weather/310310/outlook", ""),
        ("/lottery/10-03-2031", ""),
        ("/news/budget-2031-agreed", ""),
        ("/news/10-best-pubs", ""),
        ("/%D0%BD%D0%BE%D0%B2%D0%BE%D1%81%D1%82%D0%B8", ""),
    ],
)
def test_the_number_of_a_story_is_no_date_and_no_part_of_its_headline(path, number):
    assert story_number(SITE + path, DAY) == number


@pytest.mark.parametrize(
    ("old", "new", "is_same_if"),
    [
        (version(), version(path="/news/48213/b"), "LEADS_ON GONE STANDS"),
        (version(), version(WITH_FOUR, "/news/48213/b"), "LEADS_ON GONE"),
        (version(), version(OTHER, "/news/48213/b"), "LEADS_ON"),
        (version(), version([TEXT[0], PAYWALL], "/news/48213/b"), "LEADS_ON GONE"),
        (version(), version(path="/news/48213/b", day="2031-03-11"), "LEADS_ON GONE"),
        (version(), version(WITH_FOUR, "/news/48213/b", day="2031-03-11"), ""),
        (version(path="/a"), version(path="/b"), "LEADS_ON GONE"),
        (version(path="/a"), version(WITH_FOUR, "/b"), "LEADS_ON"),
        (version(path="/a"), version(OTHER, "/b"), ""),
        (version(), version(path="/news/48999/b"), "LEADS_ON"),
        (version(), version(WITH_FOUR, "/news/48999/evening-draw"), ""),
        (version(path="/live-monday"), version(OTHER + TEXT, "/live-tuesday", day="2031-03-11"), ""),
        (version(path="/2031/03/10/a", day=""), version(path="/2031/03/11/a", day=""), "LEADS_ON"),
        (version([], "/a"), version([], "/b"), "LEADS_ON"),
        (version(path="/live"), version(TEXT[1:3], "/report"), ""),
        (version(TEXT[1:3], "/first-report"), version(path="/full-report"), "LEADS_ON GONE"),
        (version(TEXT[1:3]), version(path="/news/48999/the-day-in-brief"), ""),
        (version(path="/news/3/a"), version(OTHER, "/news/3/b"), ""),
        (
            version(["港の壁が夜中に崩れ、漁船が被害を受けた。"], "/a"),
            version(["港の壁が夜中に崩れ、漁船が被害を受けたという。"], "/b"),
            "LEADS_ON GONE",
        ),
    ],
)
def test_the_less_the_site_says_the_more_the_texts_must_agree(old, new, is_same_if):
    has_same_name = bool(old.number) and old.number == new.number
    assert [each.name for each in OldAddress if is_same_story(old, new, each, has_same_name)] == is_same_if.split()


@pytest.mark.parametrize(
    "new",
    [
        version(WITH_FOUR),
        version(TEXT + OTHER),
        version(TEXT[:-1]),
        version(TEXT[:2] + TEXT[3:]),
        version([*TEXT[:-1], OTHER[0]]),
        version(OTHER[:2] + TEXT[:-2]),
        version([" ".join(reversed(line.split())) for line in TEXT]),
        version([*TEXT, PAYWALL]),
        version([*TEXT, "Updated."], day="2031-03-11"),
    ],
)
def test_an_edited_text_replaces_the_old(new):
    assert may_replace(version(), new)


@pytest.mark.parametrize(
    "new",
    [
        version(TEXT[:1]),
        version(TEXT[:-2]),
        version([" ".join(reversed(line.split())) for line in TEXT], "/latest", "Another"),
        version(TEXT[1:4]),
        version([*TEXT[:4], "More to follow in our printed edition."]),
        version([*TEXT[:-1], PAYWALL]),
        version([*TEXT[:-1], TEXT[-1][:50] + "…"]),
        version([*TEXT[:2], *[PAYWALL] * 5]),
        version([*TEXT[:2], *OTHER, *OTHER[:1]]),
        version([PAYWALL] * 30),
        version(OTHER * 2),
        version(WITH_FOUR, day="2031-03-11"),
    ],
)
def test_a_paywall_a_stub_or_another_story_does_not(new):
    assert not may_replace(version(), new)


@pytest.mark.parametrize(
    ("markup", "is_paywall"),
    [
        ('<div class="box paywall-offer">', True),
        ('{"isAccessibleForFree": "False"}', True),
        ('<meta property="article:content_tier" content="locked">', True),
        ('{"isAccessibleForFree": true}<p class="text">The paywall is gone.', False),
    ],
)
def test_a_page_whose_markup_shows_a_paywall_cannot_replace_the_ending(markup, is_paywall):
    new = version([*TEXT[:-1], "Tilaa lehti ja lue koko juttu. Ensimmäinen kuukausi vain yhden euron."])
    assert may_replace(version(), new, is_locked(markup.encode())) is not is_paywall


def test_a_teaser_gives_way_to_the_whole_story():
    assert may_replace(version([PAYWALL]), version())


def changes(before, after, passing=()):
    return changed_lines("\n".join([*before, *TEXT]), "\n".join([*after, *TEXT]), passing.__contains__)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("3 hours ago", "Yesterday"),
        ("Aktualisiert vor 3 Stunden", "Aktualisiert vor 2 Tagen"),
        ("This story has been read 1,204 times.", "This story has been read 1,377 times."),
        ("Advertisement: Shoes at half price.", "Advertisement: A new kitchen for spring."),
        ("3 tuntia sitten", "2 päivää sitten"),
        ("Views: 12", "Views: 340"),
        ("", "12 comments"),
    ],
)
def test_adverts_and_counters_are_no_change(before, after):
    assert not changes(before.splitlines(), [after])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Nobody was hurt.", "Two people were taken to hospital."),
        ("It left 3 people hurt 2 hours ago.", "It left 4 people hurt 5 hours ago."),
        ("United 1, City 1", "United 2, City 1"),
        ("", "Correction: the wall was built in 1870."),
    ],
)
def test_a_short_edit_is_a_change(before, after):
    assert after in changes(before.splitlines(), [after])


def test_the_markup_can_show_a_line_to_be_an_advert():
    tree = parse_html(b'<div class="head-line"><p>Own.</p></div><div class="inline-ad"><p>New kitchens.</p></div>')
    assert passing_lines(tree) == {"New kitchens."}
    assert not changes(["Cheap shoes."], ["New kitchens."], passing_lines(tree))
