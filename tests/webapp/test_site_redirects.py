import pytest

from tests.support.crawlers import add_crawler, run, titles
from tests.support.news import Newspaper

pytestmark = pytest.mark.django_db


def test_a_sitemap_that_points_at_a_new_edition_is_followed_there(server):
    paper = Newspaper(server, 2)

    def publish_edition(path, numbers):
        """Every edition has the same ETag."""
        entries = "".join(f"<url><loc>{paper.path(number)}</loc></url>" for number in numbers)

        def answer(exchange):
            if exchange.headers["If-None-Match"] == '"1"':
                exchange.respond(status=304)
            else:
                exchange.respond(f"<urlset>{entries}</urlset>", "application/xml", headers={"ETag": '"1"'})

        server.serve("/sitemap.xml", "", status=302, headers={"Location": server.route(path, answer)})

    server.serve("/", "<html><body><h1>The Town Courier</h1></body></html>", "text/html")
    for section in [path for path in server.routes if path.count("/") == 2]:
        del server.routes[section]
    publish_edition("/sitemap-1.xml", [0])
    crawler = add_crawler(paper.url, kind="site")
    run(crawler)
    assert titles(crawler) == paper.titles[:1]
    publish_edition("/sitemap-2.xml", [1])
    run(crawler)
    assert titles(crawler) == paper.titles
