"""Noticing what a person should hear of, and telling them."""
