import re

from webapp.models import Draft


def test_a_page_is_swapped_for_the_list_in_its_frame(editor, server):
    server.serve("/inner", b"<html><ul><li>Brass Band<li>Puppets</ul>", "text/html")
    server.serve("/outer", b'<html><h1>Tickets</h1><iframe data-src="inner" title="<b>Shop">', "text/html")
    screen = editor.post("/add", {"url": server.url("/outer")}, follow=True).content.decode()
    assert "Use “<bdi>&lt;b&gt;Shop</bdi>”" in screen
    editor.post("/add", dict(re.findall(r'name="(url|instead_of)" value="(.*?)"', screen)))
    assert Draft.objects.get().url == server.url("/inner")
