import json

import pytest

from crawlers import read_story
from tests.support.news import page, text_of

PAPER = "The Millbrook Courier"
HEADLINE = "Footbridge reopens after the flood"
TEXT = "".join(f"<p>{paragraph}</p>" for paragraph in text_of(1))
TEASER = '<a href="/news/market-hall">The market hall is to get a new roof before the winter</a>'


def author(byline="", head="", after="", above=""):
    body = f"<article>{above}<h1>{HEADLINE}</h1>{byline}{TEXT}{after}</article>"
    markup = page(f"{HEADLINE} - {PAPER}", body, head + '<meta property="og:type" content="article">')
    return read_story(markup.encode(), url="https://millbrooknews.example/2026/03/04/footbridge-reopens").author


def described(value, *others):
    nodes = [{"@type": "NewsArticle", "headline": HEADLINE, "author": value}, *others]
    return f'<script type="application/ld+json">{json.dumps({"@graph": nodes})}</script>'


def meta(content, name="author"):
    return f'<meta name="{name}" content="{content}">'


@pytest.mark.parametrize(
    "head",
    [
        described("Ann Lee"),
        described({"@type": "Person", "name": "By Ann Lee, Staff Writer"}),
        described({"@id": "#ann"}, {"@id": "#ann", "@type": "Person", "name": "Ann Lee"}),
        described({"givenName": "Ann", "familyName": "Lee"}),
        described([{"name": ["Ann Lee | Valley Radio"]}, {"@type": "Organization", "name": PAPER}]),
        described({"name": "admin"}) + meta("Ann Lee"),
        meta("https://social.example/annlee", "article:author") + meta("Ann Lee"),
        meta("ann@courier.example (Ann Lee)"),
        meta(f"Ann Lee, {PAPER}"),
        meta("Lee, Ann", "DC.creator"),
        meta("ann lee"),
        meta(f"Ann Lee, {PAPER}, Millbrook Valley, England"),
        described([{"@type": "Organization", "name": "Valley Radio"}, {"name": "Ann Lee"}]),
        described(None, {"@type": "Article", "headline": HEADLINE, "author": "Ann Lee"}),
    ],
)
def test_the_markup_names_the_author(head):
    assert author(head=head) == "Ann Lee"


@pytest.mark.parametrize(
    "byline",
    [
        "By Ann Lee",
        "by: Ann Lee",
        "By Ann Lee, Senior Life and Trends Reporter",
        "By Ann Lee Staff Writer",
        "By Ann Lee, Real Estate Editor, ann@courier.example",
        "By <a href='/a'>Ann Lee</a><span>Real Estate Reporter</span>",
        "By Ann Lee Millbrook Courier",
        "By Ann Lee Courier Staff",
        "By Ann Lee Special to the Courier",
        "By Ann Lee Associated Press",
        "By Ann Lee - ann@courier.example",
        "By Ann Lee, San Francisco",
        "Words: Ann Lee Pictures: Bob Roe",
        '<span class="byline"><span>Author </span><a href="/ann">Ann Lee</a></span>',
        "By Ann Lee March 4, 2026",
        "By Ann Lee on Wednesday, March 4th, 2026 in Local News",
        "By Ann Lee 2 hours ago",
        "By Ann Lee in Leeds, West Yorkshire",
        "By Ann Lee, Ph.D., Valley University",
        "By Ann Lee | Photos by Bob Roe",
        "Photo by Bob Roe | Story by Ann Lee",
        "Story and photos by Ann Lee",
        "Posted on March 4, 2026 by Ann Lee - 3 Comments",
        "<div>By</div><div>Ann Lee</div>",
        "Ann Lee, Staff Reporter",
        "Ann Lee<br>Courier correspondent",
        "Von Ann Lee, Berlin",
        "Von unserer Korrespondentin Ann Lee",
        "Text: Ann Lee, Fotos: Bob Roe",
        "Par Ann Lee le 4 mars 2026",
        "Escrito por Ann Lee",
        "di Ann Lee",
        "Door Ann Lee",
        "Av Ann Lee",
        "Autor: Ann Lee",
        '<span class="byline">Ann Lee | 4 March 2026</span>',
        '<span class="post-author"><span>Ann</span> <span>Lee</span></span>',
        '<a rel="author" href="/ann">Ann Lee</a>',
        '<a href="/author/ann/">Ann Lee</a>',
        '<span itemprop="author"><meta itemprop="name" content="Ann Lee"></span>',
        '<figure><span class="author">Bob Roe</span></figure><p class="author">Ann Lee</p>',
    ],
)
def test_the_byline_names_the_author(byline):
    assert author(f"<div>{byline}</div>") == "Ann Lee"


@pytest.mark.parametrize(
    ("byline", "name"),
    [
        ("BY ANN LEE", "ANN LEE"),
        ("By Ann O'Lee-Roe, Jr.", "Ann O'Lee-Roe Jr"),
        ("By The Associated Press", "The Associated Press"),
        ("By April May", "April May"),
        ("Door Jan van der Berg", "Jan van der Berg"),
        ("Por José Ortega y Gil", "José Ortega y Gil"),
        ("Par Anne d'Arcy", "Anne d'Arcy"),
        ('<span class="author">De Vries</span>', "De Vries"),
        ('<span class="author">Oleh Lys</span>', "Oleh Lys"),
        ('<span class="author">dpa</span>', "dpa"),
        ("By Ann Millbrooknews", "Ann Millbrooknews"),
        ("Автор: Анна Ли", "Анна Ли"),
        ("بقلم: أحمد علي", "أحمد علي"),
        ("本报记者 张三", "张三"),
        ("来源：新华社 作者：张三 责任编辑：李四", "张三"),
        ("文／山田太郎", "山田太郎"),
        ("입력 2026.03.04 홍길동 기자", "홍길동"),
    ],
)
def test_a_name_stays_as_it_is_written(byline, name):
    assert author(f"<div>{byline}</div>") == name


@pytest.mark.parametrize(
    "parts",
    [
        {"head": described([{"name": "Ann Lee"}, {"name": "Bob Roe"}, {"name": "Ann Lee"}])},
        {"head": meta("Ann Lee; Bob Roe")},
        {"head": meta("Ann Lee") + meta("Bob Roe")},
        {"head": meta("Ann Lee"), "byline": "<p>By Ann Lee and Bob Roe</p>"},
        {"byline": "<p>By Ann Lee, Staff Writer, and Bob Roe, Editor</p>"},
        {"byline": "<p>By <a href='/a'>Ann Lee</a> &amp; <a href='/b'>Bob Roe</a> Staff Writers</p>"},
        {"byline": "<p>Von Ann Lee und Bob Roe</p>"},
        {"byline": '<ul><li><a rel="author" href="/a">Ann Lee</a><li><a rel="author" href="/b">Bob Roe</a></ul>'},
    ],
)
def test_several_authors_are_joined(parts):
    assert author(**parts) == "Ann Lee, Bob Roe"


@pytest.mark.parametrize(
    "parts",
    [
        {"above": "<p>By Ann Lee</p>"},
        {"byline": "<article><p>By Ann Lee</p>", "after": f"{TEASER}</article>"},
        {"after": "<p>By Ann Lee</p>"},
        {"after": '<footer>Filed by <span class="author vcard">Ann Lee</span></footer>'},
        {"byline": "<p>By Ann Lee</p>", "head": meta("Bob Roe")},
    ],
)
def test_the_byline_counts_wherever_it_stands_and_above_the_uploaders_account(parts):
    assert author(**parts) == "Ann Lee"


@pytest.mark.parametrize(
    "parts",
    [
        {},
        *({"head": meta(name)} for name in ("admin", "Webmaster", "jsmith", "Staff Reporter", "Redaktion", "@ann")),
        *({"head": meta(name)} for name in (PAPER, "Millbrook Courier", "Courier", "Millbrook News", "Courier Staff")),
        {"head": meta("ann@courier.example")},
        {"head": meta(f"{PAPER}, Millbrook Valley, England")},
        {
            "head": described(
                {"@type": "Organization", "name": "Valley Papers", "url": "https://millbrooknews.example/"}
            )
        },
        {"byline": '<p class="byline">Veröffentlicht am 4. März 2026</p>'},
        {"byline": '<p class="byline">4 March 2026 | Local Politics</p>'},
        {"head": meta("https://courier.example/profile/ann-lee", "article:author")},
        {"head": described({"name": 7, "@id": []}, {"@type": "Comment", "author": "Bob Roe"})},
        {"byline": "<p>By Staff Writer</p>"},
        {"byline": "<p>By Courier Sports Writer</p>"},
        {"byline": "<p>By The Numbers</p>"},
        {"byline": "<p>Bob Roe, Harbour Director</p>"},
        {"byline": f'<p><a href="/profile/bob">Bob Roe</a> says so. {text_of(2)[0]}</p>'},
        {"byline": "<p>By Courier Sports Desk</p>"},
        {"byline": "<p>Photo by Bob Roe</p>"},
        {"byline": "<p>Photo:</p><p>Bob Roe, Staff Photographer</p>"},
        {"byline": "<p>Foto von Bob Roe</p>"},
        {"byline": '<p class="byline">Photograph: Bob Roe</p>'},
        {"byline": '<p class="photo-credit">By Bob Roe</p>'},
        {"byline": "<p>Edited by Bob Roe</p>"},
        {"byline": "<p>Bridge was opened by Mayor Bob Roe</p>"},
        {"byline": "<p>By Christmas Eve, the whole of the deck had gone.</p>"},
        {"byline": "<h2>Von Berlin nach Paris</h2>"},
        {"byline": "<h2>De Nieuwe Brug</h2>"},
        {"byline": "<h2>Local Author Wins Top Prize</h2>"},
        {"byline": "<p>Local News</p><p>Letters to the Editor</p>"},
        {"byline": "<p>Local News | 4 March 2026</p>"},
        {"after": f'<ul><li>{TEASER} <span class="author">Bob Roe</span></ul>'},
        {"after": '<div id="comments"><span class="author">Bob Roe</span></div>'},
        {"after": "<h4>2 Comments</h4><p>That took them long enough, if you ask me.<p>Posted by Bob Roe"},
    ],
)
def test_nobody_else_is_taken_for_the_author(parts):
    assert author(**parts) is None
