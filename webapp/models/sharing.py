"""Who knows a secret address, and the addresses whose keys must stay secret."""

from django.contrib.auth.models import User
from django.db import models
from django.utils.timezone import now


class AddressHolder(models.Model):
    """A person who has made a secret address or has been shown it, and so may have a copy."""

    # Of a crawler, a tag, a topic or a saved search. Replacing the address makes this row meaningless.
    secret = models.CharField(max_length=32)
    # None for an address from before holders were noted: anyone who had an account at `noted_at` may have made it.
    person = models.ForeignKey(User, models.CASCADE, null=True, related_name="held_addresses")
    # The first to hold it.
    is_maker = models.BooleanField()
    noted_at = models.DateTimeField(default=now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["secret", "person"], name="one_holding_a_person"),)


class FormerAddress(models.Model):
    """An address that a crawler had before it was edited."""

    crawler = models.ForeignKey("Crawler", models.CASCADE, related_name="former_addresses")
    url = models.TextField()
