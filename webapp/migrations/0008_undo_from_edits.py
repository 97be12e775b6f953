from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0007_moved_and_cancelled"),
    ]

    operations = [
        migrations.RemoveField(model_name="version", name="released"),
    ]
