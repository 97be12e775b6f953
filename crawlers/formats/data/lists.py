"""A document's lists of records, and the document as the rows of one of them."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from crawlers.field_names import words_of
from crawlers.formats.attributes import RowMarkup
from crawlers.formats.data.answers import is_left_out_as_empty, may_be_empty, refuse_error
from crawlers.formats.data.ranking import find_lists
from crawlers.formats.data.records import Flattened, Flattener
from crawlers.formats.data.roles import JUDGED_ROWS, id_parts, link_part, picture_part, ranked_parts
from crawlers.formats.data.scripts import script_trees
from crawlers.formats.data.tables import DoubtedRecord, Tables, left_out_of
from crawlers.formats.data.trees import EACH, HAVING, KEY, STEPS, ListPath, Tree, records_at
from crawlers.formats.document import Document, Row, UnreadableDocument
from crawlers.formats.limits import MAX_ROWS, too_many_records
from crawlers.formats.links import first_picture, is_web_address, resolve_web_url
from crawlers.formats.page import Page
from crawlers.formats.raw import RawDocument

NO_LIST = "The source no longer gives its list of records: check the address, and whether it needs a sign-in."

# A site builder keeps each widget's data under a random id, and two widgets may show the same records.
_WIDGET_ID = re.compile(r"(?=.*\d[a-z])(?=.*[a-z]\d)[\w-]{12,80}")
# Keys that say nothing about what a list holds.
_VAGUE_KEYS = frozenset(("edges", "nodes", "node", "data", "d", "value", "_embedded"))


@dataclass(frozen=True)
class DataList:
    """One list of records. Its rows are made when they are first asked for."""

    path: ListPath
    count: int
    tree: Tree = field(repr=False, compare=False)
    base: str = field(repr=False)

    @property
    def label(self) -> str:
        """What to call it on a screen, such as "Event performances"."""
        keys = [step for step in self.path if step not in STEPS and not step.startswith(HAVING)]
        telling = [key for key in keys if key not in _VAGUE_KEYS and words_of(key)]
        if not telling:
            return "Records"
        return " ".join(words_of(telling[-1])).capitalize()

    @cached_property
    def rows(self) -> list[Row]:
        return rows_at(self.tree, self.path, self.base) or []

    def first_rows(self, count: int) -> list[Row]:
        records = (record for array, _ in records_at(self.tree, self.path) for record in array)
        return rows_at(list(islice(records, count)), (EACH,), self.base) or []


def data_document(tree: Tree, raw: RawDocument) -> Document:
    """Make the document of a tree that a reader has parsed. Its rows are those of the likeliest list."""
    lists = _lists_in(tree, raw.url)
    has_records = any(one.count > 1 for one in lists if "error" not in "".join(one.path).lower())
    if not (has_records and lists[0].count):
        refuse_error(tree, lists[0].path if lists else ())
    if not lists and may_be_empty(tree):
        return Document([], raw.url, raw.fetched_at, tree=tree)
    if not lists:
        raise UnreadableDocument("This is data, but it has no list of records: check the address.")
    path = lists[0].path
    left_out = left_out_of(tree, path)
    return Document(lists[0].rows, raw.url, raw.fetched_at, left_out=left_out, tree=tree, list_path=path)


def data_lists(document: Document) -> list[DataList]:
    """Give a document's lists, the likeliest first. Those of a page are in its scripts, and a feed has none."""
    if document.page:
        return document.page.derive(_lists_on_page)
    if document.tree is None:
        return []
    return _lists_in(document.tree, document.url)


def _lists_on_page(page: Page) -> list[DataList]:
    try:
        return [one for one in _lists_in(page.derive(script_trees), page.base) if one.count]
    except UnreadableDocument:
        return []


def _lists_in(tree: Tree, base: str) -> list[DataList]:
    if isinstance(tree, Tables):
        return [DataList((name, EACH), len(tree[name]), tree, base) for name in tree.offered]
    return [DataList(found.path, found.count, tree, base) for found in find_lists(tree)]


def tree_of(document: Document) -> Tree:
    """Give all of a document's data. None if it is neither data nor a page."""
    if document.page:
        return document.page.derive(script_trees)
    return document.tree


def in_list(document: Document, path: ListPath) -> Document:
    """Give the document with the rows of one of its lists, and no longer as a page.

    A blank path is that of a feed or a page, which stay as they are.
    If the list is gone but another has records, there are no rows, and `has_list` tells that from an empty list. An
    error, or an answer without any records, is refused.
    """
    if not path and document.tree is not None:
        raise UnreadableDocument("The source now gives data, and no longer what was marked: check the address.")
    if path == document.list_path:
        return document
    tree = tree_of(document)
    base = document.page.base if document.page else document.url
    rows = rows_at(tree, path, base)
    if not rows and document.page is None:
        refuse_error(tree, ())
    if rows is None and not has_list(document, path) and not any(one.count for one in data_lists(document)):
        raise UnreadableDocument(NO_LIST)
    document = replace(document, page=None, fields={}, valid_until=None, tree=tree)
    return replace(document, rows=rows or [], left_out=left_out_of(tree, path), list_path=path)


def has_list(document: Document, path: ListPath) -> bool:
    """Tell whether the list is there, even if it is empty today."""
    tree = tree_of(document)
    if next(records_at(tree, path), None):
        return True
    return document.page is None and path[-1] == EACH and is_left_out_as_empty(tree, path)


def rows_at(tree: Tree, path: ListPath, base: str) -> list[Row] | None:
    """Make the rows of the list at a path. None if the tree has no such list."""
    arrays = list(records_at(tree, path))
    if not arrays:
        return None
    if sum(len(records) for records, _ in arrays) > MAX_ROWS:
        raise too_many_records()
    flattener = Flattener()
    flattened: list[Flattened] = []
    doubts = {}
    shown_before: set[tuple[tuple[str, str], ...]] = set()
    for records, groups in arrays:
        shared = flattener.of_groups(groups) if records else {}
        is_in_widget = len(arrays) > 1 and any(_WIDGET_ID.fullmatch(str(group.item.get(KEY))) for group in groups)
        for record in records:
            flat = flattener.flatten(record)
            if is_in_widget:
                if tuple(flat.parts.items()) in shown_before:
                    continue
                shown_before.add(tuple(flat.parts.items()))
            if shared and flat.parts:
                flat.parts = shared | flat.parts
            if flat.parts:
                if isinstance(record, DoubtedRecord):
                    doubts[len(flattened)] = record.doubt
                flattened.append(flat)
    rows = _as_rows(flattened, base)
    for number, doubt in doubts.items():
        rows[number] = replace(rows[number], doubt=doubt)
    return rows


def _as_rows(flattened: list[Flattened], base: str) -> list[Row]:
    """Give each record its own link, picture and id."""
    # Sorted, so that keys in another order give the same choices.
    parts = ranked_parts([dict(sorted(flat.parts.items())) for flat in flattened[:JUDGED_ROWS]])
    link = link_part(parts)
    picture = picture_part(parts)
    guid = next((name for name in id_parts(parts) if _are_ids([flat.parts.get(name) for flat in flattened])), "")
    without_html = RowMarkup(base, ())
    rows = []
    for flat in flattened:
        markup = without_html
        image = _address_in(flat.parts.get(picture, ""), base)
        if flat.html:
            markup = RowMarkup(base, tuple(flat.html.values()), tuple(flat.html))
            image = image or first_picture("".join(markup.descriptions), base)
        address = _address_in(flat.parts.get(link, ""), base)
        own_id = flat.parts.get(guid)
        rows.append(
            Row(flat.parts, address, guid=own_id, image=image, markup=markup, is_data=True, decimals=flat.decimals)
        )
    return rows


def _address_in(value: str, base: str) -> str | None:
    """A bare file name counts from some folder that only the site's scripts know."""
    if value.startswith(("/", "./", "../")) or is_web_address(value):
        return resolve_web_url(value, base)
    return None


def _are_ids(values: list[str | None]) -> bool:
    """Whether they stay with their records, or are places in the list, only later runs can tell."""
    return len(set(values)) == len(values)
