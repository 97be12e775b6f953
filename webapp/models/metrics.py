from django.db import models

from webapp.models.fields import OrderedJSONField


class RunTotals(models.Model):
    """One row: sums over all runs, which outlast the runs' logs and their crawlers."""

    # By the keys of `services/runs/reports.py`.
    sums = OrderedJSONField(default=dict)
