import pytest

from tests.crawlers.formats.samples import atom, row_of, rss

PHOTO = '<img src="/photo.jpg" alt="🎉" width="800" style="max-width: 100%; border-width: 1px; line-height: 1em"/>'


@pytest.mark.parametrize(
    "attributes",
    [
        'src="/a.png" class="wp-smiley"',
        'src="/a.png" alt="👍🏽"',
        'src="/a.png" style="height: 1.2em"',
        'src="/a.png" width="16" height="16"',
        'src="/images/smilies/wink.gif"',
    ],
)
def test_an_emoji_or_an_icon_is_not_a_rows_picture(attributes):
    markup = f"<p>Fete <img {attributes}/>{PHOTO}</p>"
    escaped = rss(f"<description><![CDATA[{markup}]]></description>")
    as_elements = atom(f'<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">{markup}</div></content>')
    assert row_of(escaped).image == row_of(as_elements).image == "https://example.org/photo.jpg"
