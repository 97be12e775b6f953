"""One item of a source is one record, however its row changes."""
