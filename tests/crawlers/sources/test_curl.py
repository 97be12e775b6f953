"""What browsers give for “Copy as cURL”."""

import pytest

from crawlers import FieldmarkError
from crawlers.sources.curl import is_command, parse_curl

URL = "https://venue.test/api/shows?a=1&tags[]=jazz%20trio"
BODY = '{"q":"l\'été 100%a! 🎷","path":"a\\nb","page":1}'
CHROME_BASH = r"""curl 'https://venue.test/api/shows?a=1&tags\[\]=jazz%20trio' \
  -H 'accept: application/json' \
  -H 'content-type: application/json' \
  -b '_ga=GA1.2; city=Gent; cf_clearance=abc' \
  -H 'if-none-match: W/"1"' \
  -H 'priority: u=1, i' \
  -H 'sec-ch-ua: "Chromium";v="140", "Not=A?Brand";v="24"' \
  -H 'sec-fetch-mode: cors' \
  -H 'user-agent: Mozilla/5.0 (X11; Linux x86_64)' \
  -H 'x-api-key: k3y$1' \
  --data-raw $'{"q":"l\'été 100%a\u0021 \ud83c\udfb7","path":"a\\nb","page":1}'"""
CHROME_CMD = r"""curl ^"https://venue.test/api/shows?a=1^&tags^\[^\]=jazz^%^20trio^" ^
  -H ^"accept: application/json^" ^
  -H ^"content-type: application/json^" ^
  -b ^"_ga=GA1.2; city=Gent^" ^
  -H ^"sec-ch-ua: ^\^"Chromium^\^";v=^\^"140^\^"^" ^
  -H ^"x-api-key: k3y^$1^" ^
  --data-raw ^"^{^\^"q^\^":^\^"l'^ét^é 100^%^a^! ^🎷^\^",^\^"path^\^":^\^"a^\^\nb^\^",^\^"page^\^":1^}^" """
OLDER_CHROME_CMD = r"""curl "https://venue.test/api/shows?a=1&tags\[\]=jazz^%^20trio" ^
  -H "accept: application/json" ^
  -H "authority: venue.test" ^
  -H "content-type: application/json" ^
  -H "cookie: city=Gent" ^
  -H "x-api-key: k3y$1" ^
  --data-raw "^{^\^"q^\^":^\^"l'été 100^%^a^! 🎷^\^",^\^"path^\^":^\^"a^\^\nb^\^",^\^"page^\^":1^}" ^
  --compressed"""
FIREFOX_BASH = (
    f"curl '{URL}' --globoff --compressed -X POST -H 'User-Agent: Mozilla/5.0' -H 'Accept: application/json' "
    "-H 'Accept-Encoding: gzip, br' -H 'Content-Type: application/json' -H 'X-Api-Key: k3y$1' -H 'X-Empty;' "
    "-H 'Connection: keep-alive' -H 'Cookie: city=Gent' -H 'TE: trailers' "
    r"""--data-raw $'{"q":"l\'\xe9t\xe9 100%a\041 \ud83c\udfb7","path":"a\\nb","page":1}'"""
)
FIREFOX_CMD = (
    f'curl.exe "{URL}" -X POST -H "Accept: application/json" -H "Content-Type: application/json" -H "X-Api-Key: k3y$1" '
    r'''-H "Cookie: city=Gent" --data-raw "{""q"":""l'été 100"%"a! 🎷"",""path"":""a\\nb"",""page"":1}"'''
)
SAFARI = rf"""curl '{URL}' \
-X 'POST' \
-H 'Content-Type: application/json' \
-H 'Accept: application/json' \
-H 'Host: venue.test' \
-H 'Content-Length: 52' \
-H 'Cookie: city=Gent' \
-H 'X-Api-Key: k3y$1' \
--data-binary $'{{"q":"l\'\xc3\xa9t\xc3\xa9 100%a\x21 \ud83c\udfb7","path":"a\\nb","page":1}}'"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", " ", ""])
@pytest.mark.parametrize("command", [CHROME_BASH, CHROME_CMD, OLDER_CHROME_CMD, FIREFOX_BASH, FIREFOX_CMD, SAFARI])
def test_every_browser_gives_the_same_request_without_what_is_its_own(command, line_end):
    source = parse_curl(command.replace("\n", line_end))
    request = source.request
    assert source.url == "https://venue.test/api/shows?a=1&tags%5B%5D=jazz%20trio"
    assert (request.method, request.content_type, request.body) == ("POST", "application/json", BODY)
    headers = {name.lower(): value for name, value in request.headers}
    assert headers == {"accept": "application/json", "cookie": "city=Gent", "x-api-key": "k3y$1"}


@pytest.mark.parametrize(
    ("command", "url", "method", "form"),
    [
        ("curl -sL venue.test/a -H 'Accept: */*'", "https://venue.test/a", "GET", None),
        ("curl -G -d a=1 --data-urlencode 'q=b c' https://venue.test/a", "https://venue.test/a?a=1&q=b+c", "GET", None),
        ('curl "https://venue.test/" -d \'a="1"\' -d b', "https://venue.test/", "POST", [("a", '"1"'), ("b", "")]),
        ("curl -XPOST -u ann:p@ss --url https://venue.test/", "https://ann:p%40ss@venue.test/", "POST", None),
        ("curl https://venue.test/ -F a=1 -F 'b=2 3'", "https://venue.test/", "POST", [("a", "1"), ("b", "2 3")]),
        ("curl 'https://venue.test/a;jsessionid=F00?b=1'", "https://venue.test/a?b=1", "GET", None),
    ],
)
def test_commands_from_a_manual_are_read_too(command, url, method, form):
    source = parse_curl(command)
    assert (source.url, source.request.method, source.request.form) == (url, method, form)
    assert not source.request.headers


def test_a_form_in_another_encoding_is_sent_as_it_was():
    request = parse_curl("curl https://court.test/ -d 'ort=M%FCnchen&csrf=old'").request
    assert request.payload().body == b"ort=M%FCnchen&csrf="


@pytest.mark.parametrize("line_end", ["^\n\n", "^  "])
def test_a_form_in_parts_gets_back_the_line_ends_that_cmd_has_changed(line_end):
    body = line_end.join(["--B", 'Content-Disposition: form-data; name=^\\^"city^\\^"', "", "Den Haag", "--B--", ""])
    command = f'curl ^"https://venue.test/^" -H ^"Content-Type: multipart/form-data; boundary=B^" --data-raw ^"{body}^"'
    assert parse_curl(command).request.form == [("city", "Den Haag")]


def test_a_graphql_field_is_not_taken_for_a_date():
    source = parse_curl("""curl 'https://venue.test/?f=\\{day\\}' --json '{"query":"{shows{date{year}}}"}'""")
    assert not source.has_dates


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("curl 'https://venue.test/' -H 'X-Key: s3cret", "cut off"),
        ("curl -H 'X-Key: s3cret'", "cut off"),
        ('curl ^"https://venue.test/^" -b a=s3cret --data-raw ^"M^ nchen^"', "lost letters"),
        ("curl 'https://venue.test/' -b a=s3cret -H", "cut off"),
        ("curl 'https://venue.test/1' -b a=s3cret ;\ncurl 'https://venue.test/2'", "more than one"),
        ("curl 'https://venue.test/' -X DELETE -b a=s3cret", "only reads"),
        ("curl 'https://venue.test/' -d @s3cret.json", "a file"),
        ("curl 'https://venue.test/' -d 'name=ann&password=s3cret'", "sends a password"),
        ("curl 'https://venue.test/' -H $'X-Key: s3cret\\r\\nHost: other'", "line break"),
        ("curl 'ftp://s3cret@venue.test/'", "not a web address"),
        ('fetch("https://venue.test/", {"headers": {"x-key": "s3cret"}})', "only as cURL"),
    ],
)
def test_a_refusal_names_the_cause_and_quotes_nothing(command, cause):
    assert is_command(command)
    with pytest.raises(FieldmarkError, match=cause) as raised:
        parse_curl(command)
    assert "s3cret" not in str(raised.value)
