"""Marks -> node-lists -> minimal DAFSA -> cheapest path. docs/patterns.md explains the method.

Start at `learn` for learning, and at `cutting` for reading a row. Each rule's constant stands, with its reason, at the
top of the one module that applies it.
"""
