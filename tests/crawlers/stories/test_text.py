"""A story's text: whole, without what only stands beside it, from the page's data if need be, or else in doubt."""

import json

import pytest

from crawlers import read_story
from crawlers.stories.text import CUT_SHORT, NO_TEXT, UNRELATED

HEADLINE = "Footbridge reopens after the spring flood"
LEAD = "Walkers can cross the mill race again, six weeks after the flood carried off the footbridge."
PARAGRAPHS = [
    f"On day {day} after the flood the engineers laid more planks on the footbridge, and walkers watched them from the "
    "bank of the mill race until the light failed."
    for day in range(1, 9)
]
OTHER = [
    f"Choir {n} sang carols in a draughty barn, whose owner served hot cider to every tenor." * 3 for n in range(9)
]
COOKIES = "We use cookies to improve your experience. By staying here you consent to our use of them."
PITCH = "Subscribe today to continue reading."


def marked_up(paragraphs):
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)


def read(body, before="", headline=HEADLINE, **declared):
    article = {"@type": "NewsArticle", "headline": headline, "datePublished": "2026-03-14", "description": LEAD}
    page = (
        f'<title>{headline}</title><script type="application/ld+json">{json.dumps(article | declared)}</script>'
        f"<body>{before}<main><h1>{headline}</h1>{body}</main>"
    )
    return read_story(page.encode(), url="https://valley.example/news/41")


FIRST_HALF = marked_up(PARAGRAPHS[:4])
SECOND_HALF = marked_up(PARAGRAPHS[4:])
WHOLE = FIRST_HALF + SECOND_HALF
PAGES = {
    "split": f'<div><div class="article-body">{FIRST_HALF}</div></div><div><div class="article-body">{SECOND_HALF}',
    "split unevenly": f'<div class="article-body">{FIRST_HALF}</div><section class="rest">{SECOND_HALF}</section>',
    "folded": f'<div>{FIRST_HALF}<div class="read-more">{SECOND_HALF}</div></div>',
    "labels": f"<div><p>By Ann Miller</p><p>Updated 5 minutes ago</p>{WHOLE}</div>",
    "caption": f'<div>{FIRST_HALF}<div class="imageCaption"><p>{OTHER[0]}</p></div>{SECOND_HALF}</div>',
    "figure": f"<div>{FIRST_HALF}<figure><img src=a.jpg><p>{OTHER[0]}</p></figure>{SECOND_HALF}</div>",
    "pointer": f'<div>{FIRST_HALF}<p>Read more: <a href="/news/7">Choir sings in a barn</a></p>{SECOND_HALF}</div>',
    "box": f'<div>{FIRST_HALF}<h3>See also</h3><ul><li><a href="/7">Choir sings in a barn</a></ul>{SECOND_HALF}</div>',
    "teasers": WHOLE + "".join(f'<h3><a href="/{n}">Choir {n} sings in a barn</a></h3><p>{OTHER[n]}' for n in range(3)),
    "comments": f"{WHOLE}<h2>9 comments</h2>{marked_up(OTHER)}",
    "another story as the article": f'<div>{WHOLE}</div><article class="post">{marked_up(OTHER)}</article>',
    "offer": f"<div>{WHOLE}<p>Subscribe now for unlimited access.</p></div>",
}


@pytest.mark.parametrize("name", PAGES)
def test_the_text_is_the_whole_story_and_nothing_else(name):
    story = read(PAGES[name])
    assert (story.text.splitlines(), story.doubt) == (PARAGRAPHS, "")


def test_a_notice_that_is_marked_up_as_the_article_is_passed_over():
    story = read(f"<div>{WHOLE}</div>", before=f'<div class="article-body">{marked_up([COOKIES, *OTHER])}</div>')
    assert story.text.splitlines() == PARAGRAPHS


def test_a_brief_is_not_outweighed_by_its_comments():
    story = read(f"<p>{PARAGRAPHS[0]}</p><h2>Comments (9)</h2><div>{marked_up(OTHER)}</div>")
    assert (story.text, story.doubt) == (PARAGRAPHS[0], "")


def test_a_last_sentence_with_a_date_is_kept():
    last = "It closes again on 5 May 2026."
    assert read(f"<div>{WHOLE}<p>{last}</p></div>").text.splitlines() == [*PARAGRAPHS, last]


def test_a_menu_does_not_stand_in_for_a_missing_text():
    menu = "".join(f'<li><a href="/{name}">{name}</a>' for name in ("Home", "Local", "Sport", "Business"))
    story = read("", before=f"<header><nav><ul>{menu}</ul></nav></header>")
    assert (story.text, story.doubt) == (LEAD, NO_TEXT)


def test_a_lead_by_itself_is_cut_short():
    assert read(f'<p class="lead">{LEAD}</p>').doubt == CUT_SHORT


def test_the_next_story_of_an_endless_page_is_left_out():
    def article(headline, text):
        return f"<article><h1>{headline}</h1><div>{text}</div></article>"

    page = f"<title>{HEADLINE}</title>{article(HEADLINE, WHOLE)}{article('Choirs sing', marked_up(OTHER))}"
    assert read_story(page.encode(), url="https://valley.example/news/41").text.splitlines() == PARAGRAPHS


@pytest.mark.parametrize("form", ["<div>{}</div>", '<div class="standfirst">{}</div>', "<h2>{}</h2>"])
def test_the_lead_and_the_subheadings_are_kept(form):
    lead = LEAD if form == "<div>{}</div>" else "A crossing that the town had missed for six long weeks"
    body = f'<div class="article-body">{FIRST_HALF}<div class="widget"><h2>The cost</h2></div>{SECOND_HALF}</div>'
    story = read(f"{form.format(lead)}<div>By Ann Miller</div>{body}")
    assert story.text.splitlines() == [lead, *PARAGRAPHS[:4], "The cost", *PARAGRAPHS[4:]]


def test_lists_quotations_and_tables_stay_in_their_places():
    middle = (
        "<ul><li>Forty planks</ul><blockquote>At last</blockquote><table><tr><td>Oak<td>12<tr><td>Ash<td>28</table>"
    )
    lines = read(f"<article>{FIRST_HALF}{middle}{SECOND_HALF}</article>").text.splitlines()
    assert lines[4:-4] == ["Forty planks", "At last", "| Oak | 12 |", "| Ash | 28 |"]


def state(record):
    stories = [{"title": "Choirs sing", "body": marked_up(OTHER)}, record]
    return json.dumps({"props": {"stories": stories}}).replace("</", "<\\/")


BLOCKS = [{"type": "text", "content": text} for text in PARAGRAPHS] + [{"type": "image", "content": OTHER[0]}]
SPANS = [{"_type": "block", "children": [{"text": text[:9]}, {"text": text[9:]}]} for text in PARAGRAPHS]
ARC = state({"headlines": {"basic": HEADLINE}, "content_elements": BLOCKS})
FLIGHT = f'1:T{len(WHOLE):x},{WHOLE}2:["$","$L3",null,{json.dumps({"story": {"title": HEADLINE, "body": "$1"}})}]\n'
EMBEDDED = {
    "markup": f'<script type="application/json">{state({"title": HEADLINE, "body": WHOLE})}</script>',
    "blocks": f"<script>Fusion.content={ARC}</script>",
    "spans": f"<script>window.__NUXT__={state({'headline': HEADLINE, 'content': SPANS})};</script>",
    "streamed": f"<script>self.__next_f.push({json.dumps([1, FLIGHT])})</script>",
    "microdata": f'<meta itemprop="articleBody" content="{WHOLE}">',
}
SHOWN_INSTEAD = pytest.mark.parametrize("shown", [[], [COOKIES], [PARAGRAPHS[0], PITCH], OTHER[:3]], ids=len)


@SHOWN_INSTEAD
@pytest.mark.parametrize("name", EMBEDDED)
def test_a_text_that_is_not_shown_is_taken_from_the_pages_data(name, shown):
    story = read(marked_up(shown) + EMBEDDED[name])
    assert (story.text.splitlines(), story.doubt) == (PARAGRAPHS, "")


@SHOWN_INSTEAD
def test_or_from_its_declared_body(shown):
    story = read(marked_up(shown), articleBody="\n".join(PARAGRAPHS))
    assert (story.text.splitlines(), story.doubt) == (PARAGRAPHS, "")


@pytest.mark.parametrize("body", [" ".join(PARAGRAPHS), " ".join(OTHER * 3), 7, {"a": None}])
def test_a_plausible_text_does_not_give_way_to_the_declared_one(body):
    assert read(WHOLE, articleBody=body).text.splitlines() == PARAGRAPHS


@pytest.mark.parametrize(
    ("shown", "declared", "text", "doubt"),
    [
        ([], {}, [LEAD], NO_TEXT),
        ([COOKIES], {}, [LEAD], NO_TEXT),
        ([PITCH], {"description": "News from the valley"}, [], NO_TEXT),
        ([PARAGRAPHS[0], PITCH], {}, PARAGRAPHS[:1], CUT_SHORT),
        (PARAGRAPHS[:1], {"isAccessibleForFree": "False"}, PARAGRAPHS[:1], CUT_SHORT),
        (PARAGRAPHS[:2], {"wordCount": 900}, PARAGRAPHS[:2], CUT_SHORT),
        (OTHER, {}, OTHER, UNRELATED),
    ],
)
def test_a_story_without_a_plausible_text_is_in_doubt(shown, declared, text, doubt):
    story = read(marked_up(shown), **declared)
    assert (story.title, story.text.splitlines(), story.doubt) == (HEADLINE, text, doubt)


@pytest.mark.parametrize(
    ("shown", "declared"),
    [
        (PARAGRAPHS[:1], {}),
        (PARAGRAPHS[:1], {"wordCount": 30, "isAccessibleForFree": False}),
        (PARAGRAPHS[:2], {"isAccessibleForFree": False}),
        ([PARAGRAPHS[0], "Walkers can subscribe to flood alerts, and the bakery gave out cookies."], {}),
        (OTHER, {"description": HEADLINE}),
        (OTHER, {"description": "Local news, sport and weather from across the whole valley"}),
        ([COOKIES], {"headline": "Why every site asks about cookies", "description": ""}),
    ],
)
def test_a_brief_or_a_story_in_other_words_than_its_headline_is_not(shown, declared):
    story = read(marked_up(shown), **declared)
    assert (story.text.splitlines(), story.doubt) == (shown, "")
