"""Reading and writing a collection's definition."""

import json

import pytest

from crawlers import FieldmarkError
from crawlers.collections.definition import describe_collection, parse_collection
from crawlers.definition import parse_definition

LEAST = {"name": "guide", "kind": "collection", "tags": ["town"]}


def test_a_definition_is_written_as_it_was_read():
    given = LEAST | {"crawlers": ["club"], "next_days": 0, "sort": "price", "descending": True, "merge": False}
    given |= {"filters": [{"field": "price", "is_empty": False, "to": "20"}], "link": False, "status": ["sold out"]}
    given |= {"columns": [{"name": "Kiez", "type": "text", "meaning": "location", "fields": {"club": ""}}]}
    assert describe_collection(parse_collection(json.dumps(given).encode())) == given


def test_a_column_means_what_its_name_says_unless_the_definition_denies_it():
    columns = [{"name": "Ort", "type": "text"}, {"name": "name", "type": "text", "meaning": ""}]
    definition = parse_collection(json.dumps(LEAST | {"columns": columns}).encode())
    assert [column.meaning for column in definition.view.columns] == ["location", ""]
    assert describe_collection(definition)["columns"] == columns


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"upcomming": True}, "“upcomming” is unknown in a collection. Did you mean “upcoming”"),
        ({"upcoming": "false"}, '"upcoming" must be true or false'),
        ({"next_days": True}, '"next_days" must be a whole number'),
        ({"last_days": -1}, "from 0 to"),
        ({"tags": []}, 'needs "tags", "crawlers" or "topics"'),
        ({"from": "01/02/2027"}, "“01/02/2027” is not a day"),
        ({"from": "2027-02-01", "to": "2027-01-01"}, "before it begins"),
        ({"status": "off"}, "no status “off”"),
        ({"filters": [{"field": "genre"}]}, "Filter 1: It needs one of"),
        ({"filters": [{"field": "genre", "equals": "jazz"}]}, "Filter 1: The key “equals” is unknown"),
        ({"columns": ["title", "title"]}, "Two columns are named"),
        ({"columns": ["title", {"name": "x", "meaning": "colour"}]}, "Column 2: There is no meaning"),
    ],
)
def test_a_faulty_definition_is_refused_with_its_cause(keys, message):
    with pytest.raises(FieldmarkError, match=message):
        parse_collection(json.dumps(LEAST | keys).encode())


def test_a_collection_without_its_kind_is_told_so():
    with pytest.raises(FieldmarkError, match='or "kind": "collection"'):
        parse_definition(b'{"name": "guide", "tags": ["town"], "upcoming": true}')
