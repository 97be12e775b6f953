"""Web archives: ARC and WARC files, and the text of what is in them."""
