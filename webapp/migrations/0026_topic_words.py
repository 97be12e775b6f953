from django.db import migrations, models

import webapp.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0025_reading_queue"),
    ]

    operations = [
        migrations.CreateModel(
            name="SentenceModelStatus",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("state", models.CharField(max_length=12)),
                ("problem", models.TextField(blank=True)),
                ("is_retry_wanted", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="SentenceVector",
            fields=[
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("vector", models.BinaryField()),
                ("used_on", models.DateField(db_index=True)),
            ],
        ),
        migrations.AddField(
            model_name="topic",
            name="excluded",
            field=webapp.models.fields.OrderedJSONField(default=list),
        ),
        migrations.AddField(
            model_name="topic",
            name="learned_with_sentences",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="topic",
            name="learned_with_words",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="topic",
            name="required",
            field=webapp.models.fields.OrderedJSONField(default=list),
        ),
        # Every topic is learned again from its words and ticks. Until then its records stay as they are filed.
        migrations.RunSQL("DELETE FROM webapp_topicclassifier", migrations.RunSQL.noop),
        migrations.RunSQL("UPDATE webapp_topic SET revision = revision + 1", migrations.RunSQL.noop),
    ]
