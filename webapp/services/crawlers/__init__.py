"""Adding, finding, changing and removing crawlers, and what a person does to their records."""
