"""What a search needs besides a database: terms, queries, snippets and trends. See docs/user/search.md."""

# The kinds of document, by the names that people see.
TYPES = {
    "story": "Story",
    "record": "Record",
    "page": "Web page",
    "pdf": "PDF",
    "word": "Office document",
    "text": "Text",
    "image": "Image",
}
