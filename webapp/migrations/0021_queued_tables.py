import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import webapp.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0020_indexes_for_records_and_review"),
    ]

    operations = [
        migrations.AddField(
            model_name="draft",
            name="like_crawler",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="webapp.crawler"
            ),
        ),
        migrations.AddField(
            model_name="queuedsource",
            name="compared_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="queuedsource",
            name="is_accepted",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="queuedsource",
            name="queued_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="queuedsource",
            name="saves_unmarked",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="queuedsource",
            name="table",
            field=webapp.models.fields.OrderedJSONField(default=dict),
        ),
        migrations.AddField(
            model_name="queuedsource",
            name="wanted",
            field=webapp.models.fields.OrderedJSONField(default=list),
        ),
    ]
