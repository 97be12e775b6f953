import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import webapp.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0024_study_updated_to"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="assignment",
            name="active_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="assignment",
            name="draft",
            field=webapp.models.fields.OrderedJSONField(default=dict),
        ),
        migrations.AddField(
            model_name="assignment",
            name="is_incomplete",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="assignment",
            name="is_skipped",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["reader", "finished_at"], name="webapp_assi_reader__b5d1e6_idx"),
        ),
    ]
