from tests.support.news import Newspaper
from tests.support.proxy import ProxyServer


def test_lists_and_sites_go_through_the_proxy_of_the_setting_and_no_other(installation, feed, server):
    paper = Newspaper(server, 3)
    with ProxyServer(server.port, credentials="desk:plantedWord") as proxy, ProxyServer() as ignored:
        installation.environment |= {
            "FIELDMARK_PROXY": f"http://desk:plantedWord@{proxy.host}",
            "http_proxy": f"http://{ignored.host}",
        }
        definition = installation.define(**feed.definition())
        installation.output("add", definition, installation.define(name="paper", url=paper.url, kind="site"))
        installation.output("run", "--all")
        installation.output("extract", feed.url, "--definition", definition)
        assert len(proxy.asked) == len(server.requests) > 6
        assert ignored.asked == []

        proxy.refusal = 403
        refused = installation.run("run", "agenda")
    assert "refuses to connect" in refused.stdout + refused.stderr
    assert "plantedWord" not in refused.stdout + refused.stderr
