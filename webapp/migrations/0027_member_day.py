from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0026_collection_created_at"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="member",
            name="pending_members",
        ),
        migrations.AddField(
            model_name="member",
            name="day",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="member",
            index=models.Index(
                condition=models.Q(("is_pending", True)), fields=["collection", "day", "id"], name="pending_members"
            ),
        ),
    ]
