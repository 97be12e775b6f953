"""Fuzz targets with a fault each. They are here because the fuzzing process must be able to import them."""

import os

from benchmarks.fuzz.invariants import check_storable
from benchmarks.fuzz.mutation import mutated_text
from benchmarks.fuzz.running import MEMORY_CAP


def keeps_control_characters(chance, corpus):
    check_storable(mutated_text(chance, "The Lanterns"))


def hangs(chance, corpus):
    while chance.getrandbits(4) == 0:
        sum(1 for _ in range(10**12))


def takes_too_much_memory(chance, corpus):
    bytes(MEMORY_CAP)


def dies(chance, corpus):
    os._exit(3)
