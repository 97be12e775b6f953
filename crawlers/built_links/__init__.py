"""Link fields that are built from a record's other fields, as from a slug, an id or a file name.

templates  the stored form, as in `https://example.org/shows/{slug}`, and the address that it gives for a record
finding    from one example address to the values in it, and so to a template
"""
