"""Crawlers on pages that scripts fill: when the browser is used, and what a run makes of a page that is not whole."""

import json

import pytest

from crawlers import FieldmarkError
from crawlers.sources import Source
from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.scripted import SHOWS, serve_data, serve_page
from webapp.services.marking import drafts, trials

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("warm_chromium")]

TITLES = [show["title"] for show in SHOWS]
EXAMPLES = [{"marks": {"title": SHOWS[0]["title"], "date": SHOWS[0]["date"]}}]
AROUND = "<h1>The Corn Exchange</h1><p>Music and theatre by the river since 1921, with a bar that opens at six.</p>"
# Only a browser asks for this.
TELLTALE = 'fetch("/telltale")'


def rows(shows, row='<li class="show"><h3>{title}</h3><time>{date}</time><p class="hall">{hall}</p></li>'):
    return "".join(row.format(number=number, **show) for number, show in enumerate(shows))


def serve_list(server, script, shows=(), path="/", after=""):
    body = f'{AROUND}<ul id="shows">{rows(shows)}</ul>{after}'
    return serve_page(server, script, body, path, headers={"ETag": f'"{hash(body + script)}"'})


def ids(crawler):
    return {record["text"]["title"]: record["id"] for record in records(crawler)}


def test_a_late_list_is_followed_and_a_failure_of_its_data_changes_no_record(server):
    serve_data(server, "/cellar.json", SHOWS[:3])
    serve_data(server, "/yard.json", SHOWS[3:5])
    server.serve("/weather.json", "", status=500)
    url = serve_list(server, 'fetch("/weather.json"); load("/cellar.json").then(() => load("/yard.json"))')
    crawler = add_crawler(url, examples=EXAMPLES)
    assert titles(crawler) == TITLES[:5]

    server.serve("/yard.json", "", status=503)
    failed = run(crawler)
    assert (failed.status, titles(crawler)) == ("failed", TITLES[:5])
    assert "error 503" in failed.message

    serve_data(server, "/yard.json", [None])
    assert "stopped on an error" in run(fresh(crawler)).message

    serve_data(server, "/yard.json", {"errors": [{"message": "Timed out"}]})
    serve_list(server, 'fetch("/weather.json"); load("/cellar.json").then(() => load("/yard.json")).catch(() => {})')
    assert "error instead of data" in run(fresh(crawler)).message

    # The weather has always failed, and so does not explain why the list is shorter.
    serve_data(server, "/yard.json", SHOWS[5:])
    done = run(crawler)
    assert (done.status, done.new) == ("ok", 1)


def test_an_ordinary_page_starts_no_browser_until_its_site_turns_to_scripts(server):
    crawler = add_crawler(serve_list(server, TELLTALE, SHOWS[:5]), examples=EXAMPLES)
    before = ids(crawler)
    drafts.start(Source(server.url()))
    redesigned = rows(SHOWS[:5], "<article><b>{date}</b> <h2>{title}</h2></article>")
    serve_page(server, TELLTALE, AROUND + redesigned)
    run(crawler)
    serve_list(server, TELLTALE, SHOWS[:5])
    run(crawler)
    assert "/telltale" not in server.paths

    serve_data(server)
    serve_list(server, 'load("/shows.json")')
    assert run(crawler).new == 1
    assert before.items() < ids(crawler).items()

    server.serve("/shows.json", "", status=404)
    assert run(crawler).status == "failed"
    assert (titles(crawler), fresh(crawler).is_suspended) == (TITLES, False)


def test_only_the_further_pages_that_need_it_are_rendered(server):
    linked = '<li class="show"><h3><a href="/show/{number}">{title}</a></h3><time>{date}</time></li>'
    link = '<a rel="next" href="/2">Next</a>'
    url = serve_page(server, TELLTALE, f'<ul id="shows">{rows(SHOWS[:3], linked)}</ul>{link}')
    for number in range(3):
        fills = f'document.querySelector(".price").textContent = "€1{number}"'
        serve_page(server, fills, f'{AROUND}<p class="price"></p>', f"/show/{number}")
    serve_page(server, TELLTALE, f'{AROUND}<p class="price">€12</p>', "/show/2")
    serve_page(
        server,
        f'draw({SHOWS[3:]}); document.querySelector("body > p").remove()',
        '<ul id="shows"></ul><p>Loading…</p>',
        "/2",
    )

    crawler = add_crawler(url, examples=EXAMPLES, next=True, detail=[{"marks": {"price": "€10"}}])

    assert titles(crawler) == TITLES
    assert [record["text"].get("price") for record in records(crawler)][:3] == ["€10", "€11", "€12"]
    assert "/telltale" not in server.paths


def test_rows_beside_placeholders_are_not_the_whole_list(server):
    serve_data(server, data=SHOWS[3:])
    body = f'<ul id="shows">{rows(SHOWS[:3])}{3 * "<li class=skeleton>"}</ul>'
    script = 'load("/shows.json").then(() => document.querySelectorAll(".skeleton").forEach((row) => row.remove()))'
    crawler = add_crawler(serve_page(server, script, body), examples=EXAMPLES)
    assert titles(crawler) == TITLES

    server.serve("/shows.json", "{cut off")
    with pytest.raises(FieldmarkError, match="did not finish loading"):
        trials.try_out(crawler.source, crawler.version.extractor)


def test_without_a_browser_a_shell_says_how_to_get_one_and_a_doubtful_page_is_marked_as_it_is(server, settings):
    settings.BROWSER = "no-such-browser"
    with pytest.raises(FieldmarkError, match="install Chromium"):
        drafts.start(Source(serve_page(server, "", '<div id="app"></div>')))
    assert "Corn Exchange" in drafts.start(Source(serve_list(server, ""))).training_set.document.page.text


def test_an_application_that_routes_by_the_fragment_has_a_list_and_own_pages(server):
    script = f"""const shows = {SHOWS};
    const [, view, number] = location.hash.split("/");
    const card = (show, at) => `<li><a href="#/show/${{at}}">${{show.title}}</a> <time>${{show.date}}</time></li>`;
    const views = {{agenda: () => `<ul>${{shows.slice(0, 3).map(card).join("")}}</ul>`,
      show: () => `<h1>${{shows[number].title}}</h1><p class="hall">${{shows[number].hall}}</p>`}};
    document.querySelector("#app").innerHTML = views[view]?.() ?? "Welcome";"""
    url = serve_page(server, script, '<div id="app"></div>')

    crawler = add_crawler(f"{url}#/agenda", examples=EXAMPLES, detail=[{"marks": {"hall": "Cellar"}}])

    assert [record["text"].get("hall") for record in records(crawler)] == ["Cellar", "Main hall", "Cellar"]
    assert records(crawler)[1]["link"] == f"{url}#/show/1"


def test_a_shell_with_its_records_in_a_script_starts_no_browser(server):
    body = f'<div id="__next"></div><script type="application/json">{json.dumps({"shows": SHOWS})}</script>'
    draft = drafts.start(Source(serve_page(server, TELLTALE, body)))
    assert (len(draft.training_set.sample.rows), "/telltale" in server.paths) == (len(SHOWS), False)
