"""What a person does with a news site. `crawling` runs it."""
