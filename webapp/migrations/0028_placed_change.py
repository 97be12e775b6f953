from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0027_member_day"),
    ]

    operations = [
        migrations.AddField(
            model_name="mergedrecord",
            name="placed_change",
            field=models.PositiveBigIntegerField(default=0),
        ),
    ]
