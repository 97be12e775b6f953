from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.marking import Screen
from webapp.models import Crawler

ROWS = "Title,Day,Seats\nCafé Müller,2031-03-01,80\nBrass Band,2031-03-02,120\n"


def test_a_tables_title_and_total_are_listed_and_saving_it_otherwise_changes_no_record(editor, server):
    url = server.serve("/shows", f"Spring season\n\n{ROWS}Total,,200\n", "text/csv")
    screen = Screen(editor, editor.post("/add", {"url": url}).url)
    assert [row["text"] for row in screen.state["dismissed"]] == ["Spring season", "Total | 200"]
    screen.mark(0, "Title", title="Café Müller")
    screen.save(name="Shows", every="1h")
    crawler = Crawler.objects.get()
    assert "Total | 200" in editor.get(f"/crawlers/{crawler.pk}/left-out").content.decode()
    ids = [record["id"] for record in records(crawler)]

    server.serve("/shows", ROWS.replace(",", ";").encode("cp1252"), "application/octet-stream")
    outcome = run(fresh(crawler))
    assert (outcome.status, outcome.new, outcome.changed) == ("ok", 0, 0)
    assert [record["id"] for record in records(crawler)] == ids
    assert len(ids) == 2


def test_a_renamed_column_is_repaired(db, server):
    rows = "".join(f"Evening {name},2031-03-0{day}\n" for day, name in enumerate("ABCDEF", 1))
    url = server.serve("/shows", f"Title,Day\n{rows}", "text/csv")
    crawler = add_crawler(url, examples=[{"marks": {"title": "Evening A", "day": "2031-03-01"}}])
    before = [(record["id"], record["text"]) for record in records(crawler)]
    server.serve("/shows", f"Show,Date\n{rows}Evening G,2031-03-09\n", "text/csv")
    assert run(fresh(crawler)).new == 1
    assert all(known in [(record["id"], record["text"]) for record in records(crawler)] for known in before)
