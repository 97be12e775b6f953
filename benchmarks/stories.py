"""How well stories are told from other pages and dated, and the time of each step beside trafilatura's.

python -m benchmarks.stories [FOLDER]
"""

import gzip
import json
import sys
from pathlib import Path

import trafilatura

import crawlers
from benchmarks.timing import side_by_side
from crawlers.stories import parse_html, signs_of, story_of


def plain_pages() -> list[tuple[bytes, str]]:
    menu = "".join(f'<li><a href="/section/{n}">Section {n}</a>' for n in range(20))
    pages = []
    for number in range(100):
        text = "".join(f"<p>Crew {number} mended plank {n}. {'The work goes on all week. ' * 8}" for n in range(8))
        page = (
            f"<title>Bridge {number} reopens</title><ul>{menu}</ul><h1>Bridge {number} reopens</h1><p>4 May 2026{text}"
        )
        pages.append((page.encode(), f"https://example.org/story?id={number}"))
    return pages


def stories_in(folder: Path) -> list[tuple[bytes, str]]:
    pages = json.loads((folder / "pages.json").read_text("utf-8"))
    return [(gzip.decompress((folder / p["file"]).read_bytes()), p["url"]) for p in pages if p["label"] == "story"]


def report_accuracy(folder: Path) -> None:
    pages = json.loads((folder / "pages.json").read_text("utf-8"))
    told_right = 0
    dates = []
    for page in pages:
        story = crawlers.read_story(gzip.decompress((folder / page["file"]).read_bytes()), url=page["url"])
        is_story = page["label"] == "story"
        told_right += is_story == (story is not None)
        if story and is_story and page["publish_date"]:
            dates.append(story.date == page["publish_date"][:10])
    print(f"{told_right} of {len(pages)} pages told right; {sum(dates)} of {len(dates)} stories dated right")


def report(name: str, pages: list[tuple[bytes, str]]) -> None:
    trees = [(parse_html(data), url) for data, url in pages]
    jobs = {
        "trafilatura": lambda: [trafilatura.bare_extraction(tree, url, with_metadata=True) for tree, url in trees],
        "trafilatura, fast, text only": lambda: [trafilatura.extract(tree, fast=True) for tree, _ in trees],
        "parse_html": lambda: [parse_html(data) for data, _ in pages],
        "signs_of": lambda: [signs_of(tree, url) for tree, url in trees],
        "story_of": lambda: [story_of(tree, url) for tree, url in trees],
    }
    times = side_by_side(list(jobs.values()), rounds=3)
    print(f"{len(pages)} {name}")
    for job, seconds in zip(jobs, times, strict=True):
        print(f"  {job:30}{1000 * seconds / len(pages):7.2f} ms a page {seconds / times[0]:6.2f}")


if __name__ == "__main__":
    report("plain stories", plain_pages())
    for argument in sys.argv[1:]:
        report_accuracy(Path(argument))
        report("real stories", stories_in(Path(argument)))
