from django.db import models
from django.utils.timezone import now

from webapp.models.fields import PackedField


class Edit(models.Model):
    """The last thing that a person did to a crawler's records, with what it takes to undo that."""

    crawler = models.OneToOneField("Crawler", models.CASCADE, related_name="edit")
    # The number of the version that was in use before it, and after it.
    from_version = models.PositiveIntegerField()
    to_version = models.PositiveIntegerField()
    # The crawler's state, and its rows and records, as they were before.
    before = PackedField()
    made_at = models.DateTimeField(default=now)
