"""Imports of ARC and WARC files."""

from django.db import models


class ArchiveFile(models.Model):
    name = models.TextField()
