import pytest

from crawlers.formats import is_bot_wall, obstacle, read
from tests.crawlers.formats.samples import URL, rss

SCRIPT = "<script src=/main.js></script>"


def obstacle_in(markup):
    return obstacle(read(markup.encode(), URL))


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<div id=root></div>",
        "<nav>Home</nav><app-root>Loading…</app-root><footer>The Old Mill</footer>",
        "<noscript>Zet JavaScript aan.</noscript><div id=x></div>",
        "<p>This site requires JavaScript.",
        "<div id=app></div><script src=/recaptcha.js></script>",
    ],
)
def test_an_empty_shell_is_said_to_need_javascript(body):
    assert "JavaScript" in obstacle_in(f"<html><body>{body}{SCRIPT}")


@pytest.mark.parametrize(
    "markup",
    [
        "<title>Just a moment...</title><p>example.org",
        "<h1>example.org</h1><p>Verifying you are human. This may take a few seconds.",
        "<p>Please enable JS</p><script src=/captcha/c.js></script>",
    ],
)
def test_a_challenge_is_said_to_be_a_check_against_robots(markup):
    assert "robots" in obstacle_in(markup)
    assert is_bot_wall(markup)


@pytest.mark.parametrize(
    "markup",
    [
        f"<p>Quiz{SCRIPT}",
        f"<div id=app><p>No events this week</div>{SCRIPT}",
        f"<noscript>Please enable JavaScript</noscript><p>Quiz{SCRIPT}",
        f"<p>JavaScript for beginners{SCRIPT}",
        "<p>Quiz on Friday, choir on Sunday<form></form><script src=/recaptcha.js></script>",
        "<p>Talk: are you a robot?" + "<p>Quiz night in the bar" * 100,
        "<title>403 Forbidden</title><h1>Forbidden</h1>",
        '<script type=application/ld+json>{"@type": "Event", "name": "Quiz"}</script><div id=app></div>' + SCRIPT,
        rss("<title>Checking in</title>"),
    ],
)
def test_a_document_with_content_has_no_obstacle(markup):
    assert obstacle_in(markup) is None
    assert not is_bot_wall(markup)
