"""The API's OpenAPI document, and its readable page. The tests hold real answers against the document."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from crawlers import search
from crawlers.values import TYPES
from webapp.forms.parameters import MAX_LIMIT, USUAL_LIMIT
from webapp.services.search.criteria import DATES, ORDERS
from webapp.views.access import endpoint

Data = dict[str, Any]


def _value(type: str, description: str, or_null: bool = False, **more: Any) -> Data:
    schema = {"type": type, "description": description, **more}
    if or_null:
        schema["type"] = [type, "null"]
    return schema


def _moment(description: str, or_null: bool = False) -> Data:
    return _value("string", description, or_null, format="date-time")


def _map(type: str, description: str) -> Data:
    return _value("object", description, additionalProperties={"type": type})


def _object(**properties: Data) -> Data:
    return {"type": "object", "required": list(properties), "properties": properties}


def _reference(name: str) -> Data:
    return {"$ref": f"#/components/schemas/{name}"}


def _list(name: str, description: str) -> Data:
    return _value("array", description, items=_reference(name))


def _parameter(name: str, type: str, description: str, **schema: Any) -> Data:
    return {"name": name, "in": "query", "description": description, "schema": {"type": type, **schema}}


def _answer(description: str, schema: str) -> Data:
    return {"description": description, "content": {"application/json": {"schema": _reference(schema)}}}


def _operation(id: str, summary: str, description: str, parameters: list[Data], answers: Data) -> Data:
    failures = {
        "400": "A parameter is unknown, repeated or cannot be used.",
        "401": "The token is missing, unknown or revoked.",
    }
    if _ID in parameters:
        failures["404"] = "Nothing has this id."
    responses = answers | {status: _answer(cause, "Error") for status, cause in failures.items()}
    about = {"operationId": id, "summary": summary, "description": description}
    return {**about, "parameters": parameters, "responses": responses}


def _list_operation(schema: str) -> Data:
    noun = schema.lower()
    description = f"All {noun}s of the workspace, a page at a time."
    answers = {"200": _answer(f"A page of {noun}s.", f"{schema}Page")}
    return _operation(f"list{schema}s", f"List {noun}s", description, [_NAME, *_PAGING], answers)


def _get_operation(schema: str) -> Data:
    noun = schema.lower()
    answers = {"200": _answer(f"The {noun}.", schema)}
    return _operation(f"get{schema}", f"Get a {noun}", f"One {noun}, by its id.", [_ID], answers)


def _records_operation(id: str, noun: str, schema: str, after_type: str = "integer") -> Data:
    description = (
        "To keep a copy up to date, start with “since” at 0, follow “next” to the last page, keep “cursor”, and give "
        "it as “since” next time. No change is missed, but one can arrive twice: store records by their id."
    )
    since = _parameter("since", "integer", "Only what is new, changed, gone or withdrawn since this cursor.", minimum=0)
    after = _AFTER | {"schema": {"type": after_type}}
    cursor = _parameter("cursor", "integer", "The first page's cursor. The address in “next” sets it.", minimum=0)
    answers = {"200": _answer("A page of records.", schema)}
    return _operation(id, f"List a {noun}'s records", description, [_ID, since, _LIMIT, after, cursor], answers)


def _record_page(schema: str, order: str) -> Data:
    cursor = _value("integer", "Give it as “since” next time, once you have read the last page.")
    return _object(records=_list(schema, order), cursor=cursor, next=_NEXT)


_ID = _parameter("id", "integer", "Its id.") | {"in": "path", "required": True}
_NAME = _parameter("name", "string", "Only the one with exactly this name.")
_LIMIT = _parameter(
    "limit", "integer", f"The most on a page, up to {MAX_LIMIT}.", minimum=1, maximum=MAX_LIMIT, default=USUAL_LIMIT
)
_AFTER = _parameter("after", "integer", "Where the page starts. The address in “next” sets it.", minimum=0)
_PAGING = [_LIMIT, _AFTER]
_NEXT = _value("string", "The address of the next page, or null on the last.", or_null=True)

_CRAWLER = {
    "id": _value("integer", "Never changes."),
    "name": _value("string", "Unique, but can be changed."),
    "kind": _value("string", "A list of items, or a news site.", enum=["list", "site"]),
    "url": _value("string", "The source's address, without a name and password or what may be a key."),
    "state": _value(
        "string", "As on the home page.", enum=["ok", "running", "paused", "retrying", "attention", "failed"]
    ),
    "problem": _value("string", "Why the last run failed, or why the crawler needs a person.", or_null=True),
    "paused": _value("boolean", "Whether scheduled runs are off."),
    "every": _value("string", "The time between runs, such as 15m, 1h, 1d or 1w."),
    "at": _value("string", "The time of a daily or weekly run, such as 07:00.", or_null=True),
    "on": _value("string", "The day of a weekly run, such as monday.", or_null=True),
    "timezone": _value("string", "Its own time zone, or else the workspace's."),
    "tags": _value("array", "In alphabetical order.", items={"type": "string"}),
    "record_count": _value("integer", "Published records."),
    "held_count": _value("integer", "Rows that wait for a person."),
    "last_run": _moment("When the last run started.", or_null=True),
    "next_run": _moment("When the next run is due.", or_null=True),
}

_RECORD = {
    "id": _value("string", "Never changes."),
    "link": _value("string", "The row's own link.", or_null=True),
    "image": _value("string", "The row's own image.", or_null=True),
    "state": _value(
        "string",
        "Gone: no longer on the source. Withdrawn: to be removed from your copy, and given only with “since”.",
        enum=["listed", "gone", "withdrawn"],
    ),
    "first_seen": _moment("When the source first showed it."),
    "last_seen": _moment("When the source last showed it."),
    "updated": _moment("When its fields last changed."),
    "text": _map("string", "Each field as it was written. A list has one item a line."),
    "values": _value(
        "object",
        "Each field's normal form, such as 2027-01-16, 20:30 or 12.50 EUR. A list has an array of them.",
        additionalProperties={"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]},
    ),
}

_SCHEMAS = {
    "CrawlerPage": _object(crawlers=_list("CrawlerSummary", "Oldest first."), next=_NEXT),
    "CrawlerSummary": _object(**_CRAWLER),
    "Crawler": _object(
        **_CRAWLER,
        fields=_list("Field", "What it reads, in order."),
        fixed=_map("string", "The fields that all its records have, by name."),
    ),
    "Field": _object(
        name=_value("string", "Its key in a record's text and values."),
        type=_value("string", "How it is read.", enum=list(TYPES)),
        many=_value("boolean", "Whether it is a list."),
    ),
    "RunPage": _object(runs=_list("Run", "Newest first."), next=_NEXT),
    "Run": _object(
        id=_value("integer", "Higher for a later run."),
        started=_moment("When it started."),
        crawler=_value("string", "The crawler's name."),
        status=_value("string", "How it ended.", enum=["ok", "unchanged", "attention", "failed"]),
        message=_value("string", "What happened, for a person."),
        new=_value("integer", "Records added."),
        changed=_value("integer", "Records changed."),
        held=_value("integer", "Rows that wait for a person."),
        left_out=_value("integer", "Rows that rules skip, that were marked as not a record, or that are copies."),
        fetched=_value("integer", "Documents fetched."),
        links=_value("integer", "Links found. 0 for a feed or a listing page."),
        distinct_urls=_value("integer", "Different addresses among those links."),
        outside_links=_value("integer", "Links to other sites among them."),
        errors=_map("integer", "The number of failures of each kind."),
        failed_pages=_list("FailedPages", "The pages of a site that failed, by cause, the largest group first."),
        seconds=_value("number", "How long it took."),
    ),
    "FailedPages": _object(
        kind=_value("string", "As in `errors`."),
        reason=_value("string", "Why they failed, for a person."),
        count=_value("integer", "How many failed so."),
        urls=_value("array", "The first ten of them.", items={"type": "string"}),
    ),
    "RecordPage": _record_page("Record", "In the order in which they were first seen."),
    "Record": _object(**_RECORD),
    "CollectionPage": _object(collections=_list("Collection", "Oldest first."), next=_NEXT),
    "Collection": _object(
        id=_value("integer", "Never changes."),
        name=_value("string", "Unique, but can be changed."),
        published=_value("boolean", "Whether it has secret addresses. A token reads it either way."),
        crawlers=_value("array", "The ids of the crawlers that it names.", items={"type": "integer"}),
        tags=_value("array", "It also has all crawlers with these tags.", items={"type": "string"}),
        topics=_value("array", "It also has the records of the topics with these ids.", items={"type": "integer"}),
        columns=_value("array", "The fields that its records may have, in order.", items={"type": "string"}),
        record_count=_value("integer", "The records that are in it now."),
    ),
    "CollectionRecordPage": _record_page(
        "CollectionRecord", "Without “since”: in its order, and then any that have moved since the first page."
    ),
    "CollectionRecord": _object(
        **_RECORD,
        status=_value("string", "Such as “cancelled” or “sold out”, if a source says so.", or_null=True),
        sources=_list("Source", "The records that it stands for, the preferred one first."),
        disagreements=_list("Disagreement", "What its sources say otherwise."),
        left_because=_value("string", "Why it is withdrawn, such as “ended”. It then has no fields.", or_null=True),
        merged_into=_value("string", "The id of the record that stands for it now.", or_null=True),
    ),
    "Source": _object(
        crawler=_value("string", "The crawler's name."),
        id=_value("string", "The id of that crawler's record."),
        link=_value("string", "That record's link.", or_null=True),
    ),
    "Disagreement": _object(
        field=_value("string", "The column."),
        crawler=_value("string", "The crawler that says something else."),
        text=_value("string", "What it says, as written."),
        value=_value("string", "The normal form of that.", or_null=True),
    ),
    "TopicPage": _object(topics=_list("Topic", "Oldest first."), next=_NEXT),
    "Topic": _object(
        id=_value("integer", "Never changes."),
        name=_value("string", "Unique, but can be changed."),
        words=_value("array", "The words that it started from.", items={"type": "string"}),
        required=_value("array", "A record has all of these words, unless it is ticked.", items={"type": "string"}),
        excluded=_value("array", "A record has none of these words, unless it is ticked.", items={"type": "string"}),
        record_count=_value("integer", "The records that are filed under it."),
    ),
    "TopicRecordPage": _record_page("TopicRecord", "In the order in which they were first seen."),
    "TopicRecord": _object(**_RECORD, crawler=_value("string", "Its crawler's name.")),
    "HitPage": _object(
        total=_value("integer", "The hits on all pages."),
        hits=_list("Hit", "In the order that was asked for."),
        compared=_map("integer", "The number of hits of each term in “compare”."),
        complete=_value("boolean", "False while some records still wait to be indexed."),
        next=_NEXT,
    ),
    "Hit": _object(
        id=_value("string", "Never changes. For a record or a story, its id."),
        type=_value("string", "What was found.", enum=list(search.TYPES)),
        url=_value("string", "Its address."),
        title=_value("string", "Plain text."),
        snippet=_value("string", "Plain text from around the words."),
        date=_value("string", "Its own date.", or_null=True, format="date"),
        crawled=_moment("When it was fetched."),
        crawler=_value("string", "Its crawler's name, or null in an imported archive.", or_null=True),
        relevance=_value("number", "From 0 to 1, or null if no word was asked for.", or_null=True),
    ),
    "RunRequest": _object(
        message=_value("string", "What happens next, for a person."),
        crawler_process_alive=_value("boolean", "If false, the run waits until the crawler process is started."),
    ),
    "Error": _object(error=_value("string", "What happened and what to try.")),
}

_LIST_CRAWLERS = _operation(
    "listCrawlers",
    "List crawlers",
    "All crawlers of the workspace, a page at a time.",
    [
        _NAME,
        _parameter("tag", "string", "Only crawlers with this tag."),
        *_PAGING,
    ],
    {"200": _answer("A page of crawlers.", "CrawlerPage")},
)
_LIST_COLLECTED = _records_operation("listCollectionRecords", "collection", "CollectionRecordPage", "string")
_LIST_COLLECTED["responses"]["503"] = _answer("It has just been edited, and is being brought up to date.", "Error")
_LIST_RUNS = _operation(
    "listRuns",
    "List a crawler's runs",
    "The reports of finished runs, for as long as run logs are kept.",
    [_ID, *_PAGING],
    {"200": _answer("A page of run reports.", "RunPage")},
)
_RUN_NOW = _operation(
    "runNow",
    "Run a crawler now",
    "Makes it due at once, even if it is paused. Its report appears among its runs when it has finished.",
    [_ID],
    {"202": _answer("The run has been asked for.", "RunRequest")},
)
_SEARCH = _operation(
    "search",
    "Search",
    "Searches records, stories and imported archives. It takes the parameters in the search screen's address.",
    [
        _parameter("q", "string", 'Words, "a phrase", -unwanted, this OR that.'),
        *(_parameter(kind, "string", f"Only in this {kind}, by id or name.") for kind in ("crawler", "tag", "topic")),
        _parameter("type", "string", "Only this type of document.", enum=list(search.TYPES)),
        _parameter("from", "string", "The first day, month or year, such as 2026-03."),
        _parameter("to", "string", "The last one."),
        _parameter("dates", "string", "Which dates those are. Crawl dates unless given.", enum=list(DATES)),
        _parameter("written", "string", "Only with an own date in this period, such as 2020..2022, or “undated”."),
        _parameter("order", "string", "Best match first unless given.", enum=list(ORDERS)),
        _parameter("compare", "string", "Further terms to count, with commas between them."),
        _LIMIT,
        _parameter("page", "integer", "Which page.", minimum=1, default=1),
    ],
    {"200": _answer("A page of hits.", "HitPage")},
)

DOCUMENT: Data = {
    "openapi": "3.1.0",
    "info": {
        "title": "Fieldmark API",
        "version": "1",
        "description": "Read crawlers, collections, topics and their records as JSON, search, and start runs. "
        "Times are in UTC. Later releases may add keys to the answers.",
    },
    "security": [{"token": []}],
    "paths": {
        "/api/crawlers": {"get": _LIST_CRAWLERS},
        "/api/crawlers/{id}": {"get": _get_operation("Crawler")},
        "/api/crawlers/{id}/records": {"get": _records_operation("listRecords", "crawler", "RecordPage")},
        "/api/crawlers/{id}/runs": {"get": _LIST_RUNS},
        "/api/crawlers/{id}/run": {"post": _RUN_NOW},
        "/api/collections": {"get": _list_operation("Collection")},
        "/api/collections/{id}": {"get": _get_operation("Collection")},
        "/api/collections/{id}/records": {"get": _LIST_COLLECTED},
        "/api/topics": {"get": _list_operation("Topic")},
        "/api/topics/{id}": {"get": _get_operation("Topic")},
        "/api/topics/{id}/records": {"get": _records_operation("listTopicRecords", "topic", "TopicRecordPage")},
        "/api/search": {"get": _SEARCH},
    },
    "components": {
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "description": "From Settings, API."}},
        "schemas": _SCHEMAS,
    },
}


@endpoint("GET", "HEAD", needs_token=False)
def document(request: HttpRequest) -> HttpResponse:
    return JsonResponse(DOCUMENT, json_dumps_params={"indent": 2})


def reference(request: HttpRequest) -> HttpResponse:
    operations = []
    for path, methods in DOCUMENT["paths"].items():
        for method, operation in methods.items():
            operations.append(operation | {"path": path, "method": method.upper()} | _tables_of(operation))
    shapes = {}
    for name, schema in _SCHEMAS.items():
        shapes[name] = [_table_row(key, value, value["description"]) for key, value in schema["properties"].items()]
    context = {"info": DOCUMENT["info"], "operations": operations, "shapes": shapes.items()}
    return render(request, "openapi/reference.html", context)


def _tables_of(operation: Data) -> Data:
    parameters = [_table_row(given["name"], given["schema"], given["description"]) for given in operation["parameters"]]
    answers = [
        _table_row(status, answer["content"]["application/json"]["schema"], answer["description"])
        for status, answer in operation["responses"].items()
    ]
    return {"parameters": parameters, "answers": answers}


def _table_row(name: str, schema: Data, description: str) -> Data:
    shape = schema.get("items", schema).get("$ref", "").rpartition("/")[2]
    return {"name": name, "type": _type_in_words(schema), "shape": shape, "description": description}


def _type_in_words(schema: Data) -> str:
    match schema:
        case {"$ref": str(address)}:
            return address.rpartition("/")[2]
        case {"items": item}:
            return f"list of {_type_in_words(item)}"
        case {"additionalProperties": value}:
            return f"{_type_in_words(value)} by name"
        case {"oneOf": options}:
            return " or ".join(map(_type_in_words, options))
        case {"enum": choices}:
            return ", ".join(choices)
        case {"type": [type, "null"]}:
            return f"{schema.get('format', type)} or null"
        case {"type": type, "default": default}:
            return f"{type} (default {default})"
    return str(schema.get("format", schema["type"]))
