"""Adding, finding, changing and removing crawlers."""
