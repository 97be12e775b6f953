from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("webapp", "0013_empty_reason_and_queue")]

    operations = [
        migrations.RenameField("host", "next_turn_at", "next_request_at"),
        migrations.RenameModel("Learned", "TopicClassifier"),
        migrations.AlterField(
            "topicclassifier",
            "topic",
            models.OneToOneField(
                "webapp.Topic", models.CASCADE, primary_key=True, related_name="classifier", serialize=False
            ),
        ),
    ]
