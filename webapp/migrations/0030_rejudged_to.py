from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0029_decision_places"),
    ]

    operations = [
        migrations.AddField(
            model_name="collection",
            name="rejudged_to",
            field=models.BigIntegerField(null=True),
        ),
    ]
