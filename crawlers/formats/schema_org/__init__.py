"""The schema.org records in a web page. The reader of pages gives them as its rows."""
