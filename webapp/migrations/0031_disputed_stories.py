from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0030_topic_refile_until"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="studystory",
            name="webapp_stud_study_i_2c40ec_idx",
        ),
        migrations.AddField(
            model_name="studystory",
            name="is_disputed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="studystory",
            index=models.Index(fields=["study", "state", "is_disputed"], name="webapp_stud_study_i_ed1ec5_idx"),
        ),
        migrations.AddIndex(
            model_name="studystory",
            index=models.Index(fields=["study", "is_disputed"], name="webapp_stud_study_i_776aa2_idx"),
        ),
    ]
