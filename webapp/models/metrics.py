from django.db import models


class RunTotals(models.Model):
    """One row: sums over all runs, which outlast the runs' logs and their crawlers."""

    # By the keys of `services/runs/reports.py`.
    sums = models.JSONField(default=dict)
