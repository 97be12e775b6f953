from benchmarks.fuzz import files, marking, texts
from benchmarks.fuzz.running import Target

TARGETS: dict[str, Target] = {
    "feeds": files.feeds,
    "calendars": files.calendars,
    "pages": files.pages,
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
