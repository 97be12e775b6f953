"""Threads, shops, jobs and directories are no stories, and stories that share a trait with them still are."""

import json

import pytest

from crawlers import read_story

SITE = "https://valley.example"
ITEM = "/2041/what-people-say-about-the-footbridge"
HEADLINE = "What people say about the new footbridge"
SENTENCE = "The footbridge over the mill race opened again on Monday, six weeks after the flood took its deck. "
PARAGRAPH = f"<p>{SENTENCE * 3}</p>"
TEXT = PARAGRAPH * 6
DATE = "<p>14 March 2026</p>"
CART = '<form action="/buy"><button>In den Warenkorb</button></form>'


def page(body, head="", headline=HEADLINE):
    return (
        f'<title>{headline} | Valley</title><meta property="og:type" content="article">{head}'
        f'<nav><a href="/">Home</a></nav><main><h1>{headline}</h1>{body}</main>'
    )


def declared(kind, **more):
    node = {"@type": kind, "name": HEADLINE, "datePublished": "2026-03-14", **more}
    return f'<script type="application/ld+json">{json.dumps(node)}</script>'


def repeated(form, count=8):
    return "".join(form.replace("#", str(number)) for number in range(1, count + 1))


MEMBERS_POSTS = repeated(f'<div class="a#"><a href="/members/#">Otter#</a>{DATE}<div>{PARAGRAPH}</div></div>')
SIGNED_POSTS = repeated(f'<div class="post"><span class="author">Otter#</span>{DATE}{PARAGRAPH}</div>')
OFFERS = repeated(f'<div class="tile"><h3>Plank #</h3>{PARAGRAPH}<div>€ 1#,50</div></div>')
TERMS = f"<h2>Responsibilities</h2>{PARAGRAPH}<h2>Requirements</h2>{PARAGRAPH}"

OTHER_PAGES = {
    "one field under a name": ("/lost", f"<h1>Lost key</h1>{PARAGRAPH * 3}<input>"),
    "declared thread": (ITEM, page(DATE + TEXT, declared("DiscussionForumPosting"))),
    "declared job and article": (ITEM, page(DATE + TEXT, declared("Article") + declared("JobPosting"))),
    "declared product": (ITEM, page(DATE + TEXT, declared("Product"))),
    "declared list": (ITEM, page(TEXT, declared("CollectionPage"), "Footbridges and other crossings")),
    "product in microdata": (ITEM, f'<div itemtype="https://schema.org/Product">{page(DATE + TEXT)}</div>'),
    "shared as product": (ITEM, page(DATE + TEXT).replace('"article"', '"product"')),
    "forum software": (ITEM, page(DATE + TEXT, '<meta name="generator" content="Discourse 3.2">')),
    "thread's address": ("/viewtopic.php?t=12", page(DATE + TEXT)),
    "members' posts": (ITEM, page(MEMBERS_POSTS)),
    "signed posts": (ITEM, page(SIGNED_POSTS)),
    "posts that are answered": (ITEM, page(repeated(f"<div>{DATE}{PARAGRAPH}<a href=/r>Quote</a></div>", 2))),
    "product with a cart": (ITEM, page(f"<div>12,50 €</div>{CART}{TEXT}{DATE}")),
    "product in a shop": ("/products/oak-plank-for-bridges", page(f"{PARAGRAPH}<div>$12.50</div>{TEXT}")),
    "list of products": (ITEM, page(OFFERS)),
    "price list": (ITEM, page(repeated("<div>Plank #</div><div>£1#</div>") + PARAGRAPH * 2)),
    "job": (ITEM, page(f'{DATE}{PARAGRAPH}{TERMS}<p><a href="/form">Apply now</a></p>')),
    "job among jobs": ("/jobs/41-bridge-keeper", page(f"{DATE}{TEXT}<button>Jetzt bewerben</button>")),
    "directory": (ITEM, page(PARAGRAPH + repeated(f"<h3>Joiner #</h3>{PARAGRAPH}<p>Tel. 01632 960 10#</p>"))),
    "cards": (ITEM, page(repeated(f"<section><h3>Club #</h3>{DATE}{PARAGRAPH}</section>"))),
    "table with notes": (ITEM, page(repeated("<div>Case 26-#, Miller against the Valley Board</div>", 40) + TEXT)),
    "services": (
        ITEM,
        page(repeated(f"<div><h2>Service #</h2>{PARAGRAPH}</div>"), declared("WebPage", datePublished=None)),
    ),
    "form": (
        "/join",
        page(f"<form>{PARAGRAPH * 2}<input name=a><input type=password></form>", headline="Join us today"),
    ),
}

STORIES = {
    "long comments": (ITEM, page(f"{DATE}<div>{PARAGRAPH}</div><section>{MEMBERS_POSTS}</section>")),
    "comments beside it": (ITEM, page(f'<div class="post">{DATE}{TEXT}</div>{SIGNED_POSTS}')),
    "declared comments": (ITEM, page(DATE + TEXT, declared("NewsArticle") + declared("DiscussionForumPosting"))),
    "jobs beside it": (ITEM, page(TEXT, declared("Article") + declared("JobPosting", name="Bridge keeper"))),
    "live blog": (ITEM, page(SIGNED_POSTS, headline="Live: the footbridge opens again")),
    "declared live blog": (ITEM, page(MEMBERS_POSTS, declared("LiveBlogPosting"))),
    "listicle": (ITEM, page(DATE + PARAGRAPH + OFFERS)),
    "undated listicle": (ITEM, page(PARAGRAPH + OFFERS)),
    "listicle without an opening": (
        ITEM,
        page(DATE + repeated(f"<div><h3>Bridge #</h3><div>Oak</div>{PARAGRAPH}</div>")),
    ),
    "declared listicle": (ITEM, page(OFFERS, declared("Article"))),
    "review": (ITEM, page(f'{DATE}<div>£249</div><a href="https://shop.example/">Buy now</a>{TEXT}')),
    "declared review": (ITEM, page(f"<div>£249</div>{CART}{TEXT}", declared("Product") + declared("Article"))),
    "site of a business": (ITEM, page(DATE + TEXT, declared("LocalBusiness", name="Valley"))),
    "section called Forum": ("/forum" + ITEM, page(DATE + TEXT)),
    "report on a vacancy": (ITEM, page(DATE + PARAGRAPH + TERMS)),
    "helplines": (ITEM, page(DATE + PARAGRAPH + repeated("<p>Ward #: 01632 960 10#</p>"))),
    "results": (ITEM, page(DATE + PARAGRAPH + repeated("<div>Ward #: Miller, 412 votes</div>", 40) + PARAGRAPH)),
    "a box for each paragraph": (
        ITEM,
        page(repeated(f"<div>{PARAGRAPH}</div>"), declared("WebPage", datePublished=None)),
    ),
    "share buttons": (ITEM, page(repeated(f'<div><a href="https://s.example/?u=/">Share</a>{PARAGRAPH}</div>', 2))),
    "undated, under one word": ("/floods", f"<h1>Floods</h1>{PARAGRAPH * 3}"),
    "undated brief with a number": ("/s/7", f"<h1>Bridge opens</h1><p>{SENTENCE}</p>"),
    "links to others between its paragraphs": (
        ITEM,
        f"<article><h1>{HEADLINE}</h1>{DATE}{PARAGRAPH}"
        + repeated(f'<h3><a href="/other-#">Ten things to do in ward #</a></h3>{PARAGRAPH * 2}', 2),
    ),
    "section called Discussion": ("/discussion/2026/footbridge-opens-again-today", page(DATE + TEXT)),
    "declared, at a thread's address": ("/topic/12-footbridge", page(TEXT, declared("Article"))),
    "brief": (ITEM, page(f"<p>{SENTENCE}</p>")),
    "brief with a form": (ITEM, page(f"{PARAGRAPH}<form><input><input><input><textarea></textarea></form>")),
    "author as a linked heading": (ITEM, page(f'<h3><a href="/ann">Ann Miller</a></h3>{TEXT}', declared("Article"))),
}


@pytest.mark.parametrize("name", OTHER_PAGES)
def test_a_page_of_another_kind_is_no_story_though_it_says_so(name):
    path, markup = OTHER_PAGES[name]
    assert read_story(markup.encode(), url=SITE + path) is None


@pytest.mark.parametrize("name", STORIES)
def test_a_story_with_a_trait_of_another_kind_is_read(name):
    path, markup = STORIES[name]
    story = read_story(markup.encode(), url=SITE + path)
    assert SENTENCE.strip() in story.text
    assert not story.doubt
