"""Procrastinate's queue on PostgreSQL. Only `presence` can be imported without the `workers` extra."""
