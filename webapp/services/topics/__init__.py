"""Topics: training them, and filing records under them."""
