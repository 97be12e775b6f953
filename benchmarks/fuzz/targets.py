from benchmarks.fuzz import files, marking, texts
from benchmarks.fuzz.running import Target

TARGETS: dict[str, Target] = {
    "feeds": files.feeds,
    "calendars": files.calendars,
    "pages": files.pages,
    "data": files.lists_of_data,
    "requests": texts.requests,
    "stories": files.stories,
    "marks": marking.marks,
    "values": texts.values,
    "definitions": marking.definitions,
    "source-lists": files.source_lists,
    "queries": texts.queries,
    "mentions": texts.mentions,
    "archives": files.archives,
    "documents": files.documents,
}
