from xml.sax.saxutils import escape

import pytest

from tests.crawlers.formats.samples import atom, json_feed, row_of, rss


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>One</p>\n\n<p> </p><P>Two<br><br/>Three</P>", "One\nTwo\nThree"),
        ("Wrapped\n\tline&nbsp; and&#10;more", "Wrapped line and more"),
        ("<b>Sold</b><i>out</i>", "Soldout"),
        ("<table><tr><td>Doors</td><td>8</td></tr><tr><th>Start</th><td>9</td></tr></table>", "Doors 8\nStart 9"),
        ("<style>p {}</style>Quiz<SCRIPT>if (a<b) x('<p>')</SCRIPT><!-- <p>note -->", "Quiz"),
        ('<a title="a > b <c>" href=x>Tickets</a>', "Tickets"),
        ("<a title=it's>Tickets</a>, it's <b>free</b>", "Tickets, it's free"),
        ('Read on <a href="https://exam', "Read on"),
        ("&lt;b&gt; caf&eacute; &#8364;5 &#x41; &#150; &madeup;", "<b> café €5 A – &madeup;"),
        ("/e?a=1&copy=2 rules&regulations", "/e?a=1&copy=2 rules&regulations"),
        ("Ages <5 and >65, a<b", "Ages <5 and >65, a<b"),
        ("<p>See <Hamlet>, ask <desk@example.org></p>", "See <Hamlet>, ask <desk@example.org>"),
        ("<st1:place>Word</st1:place><my-card>s</my-card>", "Words"),
        ("<![CDATA[<p>Wrapped twice</p>]]>", "Wrapped twice"),
        ("a&#0;b&#8;c&#xD800;d&#9999999;e &#55356;&#57275;", "abcde 🎻"),
    ],
)
def test_html_becomes_the_text_that_a_reader_sees(markup, text):
    assert row_of(rss(f"<description>{escape(markup)}</description>")).parts == {"summary": text}


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("About the <select> element", "About the <select> element"),
        ("<Hamlet> & co", "<Hamlet> & co"),
        ("Why <script>go()</script> fails", "Why <script>go()</script> fails"),
        ("Salt &amp; pepper &#8211; live", "Salt & pepper – live"),
        ("40 m<sup>2</sup>", "40 m2"),
        ("<b>New</b>: the <select> element", "New: the <select> element"),
        ("Quiz<br>Foyer", "Quiz\nFoyer"),
    ],
)
def test_a_title_loses_only_what_is_clearly_markup(title, text):
    assert row_of(rss(f"<title>{escape(title)}</title>")).parts == {"title": text}


def test_atom_text_that_says_it_is_plain_stays_as_written():
    title = "<b>x</b> &amp;"
    assert row_of(atom(f'<title type="text">{escape(title)}</title>')).parts == {"title": title}


def test_control_characters_and_lone_surrogates_are_dropped():
    assert row_of(json_feed({"title": "a\x00b\x1bc\x7fd\x9ce\ud800f"})).parts == {"title": "abcdef"}


def test_joiners_combining_marks_and_direction_marks_are_kept():
    title = "👩\u200d🎤 e\u0301 \u200fשלום\u200e می\u200cروم"
    assert row_of(rss(f"<title>{title}</title>")).parts == {"title": title}
