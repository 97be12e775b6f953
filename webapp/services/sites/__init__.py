"""What a person does with a news site. `runs` crawls it."""
