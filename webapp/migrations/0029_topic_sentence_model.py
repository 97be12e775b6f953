from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0028_edited_stories"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="topic",
            name="learned_with_sentences",
        ),
        migrations.AddField(
            model_name="topic",
            name="sentence_model",
            field=models.CharField(blank=True, default="", max_length=32),
        ),
    ]
