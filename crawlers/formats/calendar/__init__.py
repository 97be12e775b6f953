"""iCalendar files, with a row for each event or occurrence. The libraries are slow to load."""
