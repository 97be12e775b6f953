# ruff: noqa: E501
"""A row's own link and picture, among those of its category, its author and the site."""

import pytest

import crawlers

ROWS = [
    ("Le pont rouvre", "Ville"),
    ("Un nouveau lycée", "Écoles"),
    ("La piscine en travaux", "Ville"),
    ("Marché de nuit", "Sorties"),
]
SITE = "https://example.org"


def records(template: str, has_topic: bool = True):
    rows = [
        template.format(n=number, title=title, topic=topic, slug=topic.lower())
        for number, (title, topic) in enumerate(ROWS)
    ]
    document = crawlers.read(f"<!doctype html><meta charset=utf-8><main>{''.join(rows)}</main>".encode(), url=SITE)
    marks = {"title": ROWS[0][0]} | ({"topic": ROWS[0][1]} if has_topic else {})
    found = crawlers.learn(document, [{"marks": marks}]).extract(document).records
    assert len(found) == len(ROWS)
    return found


@pytest.mark.parametrize(
    "template",
    [
        "<article><a href=/{slug}>{topic}</a><h2>{title}</h2><a href=/a/{n}>Ouvrir</a></article>",
        "<div><a href=/{slug}>{topic}</a> <b>{title}</b> <a href=/a/{n}>Lire la suite</a></div>",
        "<div><a href=/a/{n}><img src=/{n}.jpg></a><a href=/{slug}>{topic}</a> <b>{title}</b></div>",
        "<div><a rel=author href=/p{n}>{topic}</a> <b>{title}</b> <a href=/a/{n}>Ouvrir</a></div>",
        "<div><a href=/rubrique/{n}>{topic}</a> <b>{title}</b> <a href=/a/{n}>Ouvrir</a></div>",
        "<div><a href='https://x.example/intent/tweet?url={n}'>X</a><i>{topic}</i> <b>{title}</b> <a href=/a/{n}>Ouvrir</a></div>",
        "<div class='post category-{slug}'><a href=/t/{n}>Billets</a><i>{topic}</i><h3><a href=/a/{n}>{title}</a></h3></div>",
        "<div data-href=/a/{n}><a href=/{slug}>{topic}</a><h3>{title}</h3></div>",
        "<div data-url='/a/{n}'><section><i>{topic}</i><h3>{title}</h3></section></div>",
        """<div onclick="window.location.href='/a/{n}';"><i>{topic}</i><h3>{title}</h3></div>""",
        """<div><i>{topic}</i><h3><a href="javascript:openWin('/a/{n}', 600)">{title}</a></h3></div>""",
        """<div><i>{topic}</i><h3>{title}</h3><button onclick="window.open('/a/{n}')">Voir</button></div>""",
    ],
)
def test_the_own_link(template):
    assert [record.link for record in records(template)] == [f"{SITE}/a/{number}" for number in range(4)]


@pytest.mark.parametrize(
    "template",
    [
        "<div><a href=/category/{slug}/>{topic}</a><h3>{title}</h3></div>",
        "<div><i>{topic}</i><h3>{title}</h3><a href=/cdn-cgi/l/email-protection#0{n}61>Écrire</a></div>",
        """<div onclick="location.href='/a/' + id({n})"><i>{topic}</i><h3>{title}</h3></div>""",
        "<div data-link=item{n}><i>{topic}</i><h3>{title}</h3></div>",
    ],
)
def test_a_row_without_a_page_of_its_own(template):
    assert [record.link for record in records(template)] == [None] * 4


def test_in_a_list_of_authors_their_links_are_the_own():
    found = records("<div><a href=/author/{n}>{title}</a> <i>{topic}</i></div>")
    assert [record.link for record in found] == [f"{SITE}/author/{number}" for number in range(4)]


@pytest.mark.parametrize(
    "picture",
    [
        """<div style='color:red;background:#fff url("/p/{n}.jpg") center/cover'></div>""",
        """<div style="background-image:linear-gradient(#0008,#0000),url(/p/{n}.jpg)"></div>""",
        """<div style="--photo:url(&quot;/p/{n}.jpg&quot;)"></div>""",
        """<a data-bg="/p/{n}.jpg" style="background-image:url(/lazy.gif)"></a>""",
        """<span data-bgset="/s/{n}.jpg 300w, /p/{n}.jpg 900w"></span>""",
        """<img src=/icons/{n}.svg><div data-background-image="url(/p/{n}.jpg)"></div>""",
        """<div style="background:url(/frame{n}.png)"><img src=/p/{n}.jpg></div>""",
    ],
)
def test_the_own_picture(picture):
    found = records(f"<article>{picture}<h3>{{title}}</h3></article>", has_topic=False)
    assert [record.image for record in found] == [f"{SITE}/p/{number}.jpg" for number in range(4)]
