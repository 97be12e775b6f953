import django.db.models.deletion
from django.db import migrations, models

import webapp.models.crawlers


class Migration(migrations.Migration):
    dependencies = [
        ("webapp", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ArchiveFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("size", models.PositiveBigIntegerField(default=0)),
                ("fingerprint", models.CharField(max_length=64, null=True, unique=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("reading", "Reading"),
                            ("linking", "Linking"),
                            ("done", "Done"),
                            ("removing", "Removing"),
                        ],
                        default="reading",
                        max_length=8,
                    ),
                ),
                ("added_at", models.DateTimeField(auto_now_add=True)),
                ("revision", models.PositiveBigIntegerField(default=0)),
                ("offset", models.PositiveBigIntegerField(default=0)),
                ("inner_offset", models.PositiveBigIntegerField(default=0)),
                ("bytes_read", models.PositiveBigIntegerField(default=0)),
                ("records", models.PositiveBigIntegerField(default=0)),
                ("documents", models.PositiveBigIntegerField(default=0)),
                ("damaged", models.PositiveBigIntegerField(default=0)),
                ("problems", models.JSONField(default=list)),
                ("oversized", models.JSONField(default=dict)),
                ("kept", models.PositiveBigIntegerField(default=0)),
                ("indexed", models.PositiveBigIntegerField(default=0)),
                ("unread", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Caption",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url_key", models.CharField(db_index=True, max_length=32)),
                ("text", models.TextField()),
                ("is_applied", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_inherited", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="ContentPiece",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start", models.PositiveBigIntegerField()),
                ("compressed", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=32, null=True, unique=True)),
                ("type", models.CharField(max_length=8)),
                ("crawled_at", models.DateTimeField(db_index=True)),
                ("day", models.DateField(db_index=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="IndexedUpTo",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("change", models.PositiveBigIntegerField(default=0)),
                ("row", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first", models.DateField()),
                ("last", models.DateField()),
            ],
        ),
        migrations.CreateModel(
            name="Revisit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=32)),
                ("url", models.TextField()),
                ("fetched_at", models.DateTimeField()),
                ("status", models.PositiveSmallIntegerField(null=True)),
                ("location", models.TextField(blank=True)),
                ("content_type", models.TextField(blank=True)),
                ("payload_digest", models.CharField(db_index=True, max_length=32, null=True)),
                ("original_key", models.CharField(db_index=True, max_length=32)),
                ("original_from", models.DateTimeField(null=True)),
                ("original_until", models.DateTimeField(null=True)),
                ("is_due", models.BooleanField(default=True)),
            ],
        ),
        migrations.CreateModel(
            name="RunTotals",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sums", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="SavedSearch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                ("parameters", models.TextField()),
                ("secret", models.CharField(default=webapp.models.crawlers.new_secret, max_length=32, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="SharedKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("size", models.PositiveBigIntegerField()),
                ("received", models.PositiveBigIntegerField(default=0)),
                ("fingerprint", models.CharField(blank=True, max_length=64)),
                ("touched_at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="UploadPiece",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name="sourcerow",
            name="webapp_sour_crawler_85557d_idx",
        ),
        migrations.AddField(
            model_name="capture",
            name="assets",
            field=models.ManyToManyField(related_name="pages", to="webapp.capture"),
        ),
        migrations.AddField(
            model_name="capture",
            name="is_asset",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="capture",
            name="location",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="capture",
            name="payload_digest",
            field=models.CharField(max_length=32, null=True),
        ),
        migrations.AddField(
            model_name="capture",
            name="status",
            field=models.PositiveSmallIntegerField(default=200),
        ),
        migrations.AddField(
            model_name="capture",
            name="url_key",
            field=models.CharField(default="", max_length=32),
        ),
        migrations.AddField(
            model_name="crawler",
            name="assets_up_to",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="crawler",
            name="is_removed",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="crawler",
            name="keep_assets",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="crawler",
            name="keep_days",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="awaits_counting",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="delay",
            field=models.FloatField(null=True),
        ),
        migrations.AddIndex(
            model_name="crawler",
            index=models.Index(condition=models.Q(("is_removed", True)), fields=["id"], name="removed_crawlers"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["change", "row"], name="webapp_reco_change_2bb99f_idx"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("withdrawn_by_hand", True)), fields=["crawler", "row"], name="withdrawn"
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(condition=models.Q(("awaits_counting", True)), fields=["id"], name="uncounted_runs"),
        ),
        migrations.AddIndex(
            model_name="sourcerow",
            index=models.Index(condition=models.Q(("listed", True)), fields=["crawler", "id"], name="listed_rows"),
        ),
        migrations.AddIndex(
            model_name="sourcerow",
            index=models.Index(fields=["crawler", "-first_seen", "id"], name="webapp_sour_crawler_2598a0_idx"),
        ),
        migrations.AddIndex(
            model_name="sourcerow",
            index=models.Index(fields=["crawler", "key"], name="webapp_sour_crawler_7fdb24_idx"),
        ),
        migrations.AddField(
            model_name="capture",
            name="archive",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="captures", to="webapp.archivefile"
            ),
        ),
        migrations.AddField(
            model_name="caption",
            name="archive",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="captions",
                to="webapp.archivefile",
            ),
        ),
        migrations.AddField(
            model_name="claim",
            name="archive",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="claims", to="webapp.archivefile"
            ),
        ),
        migrations.AddField(
            model_name="claim",
            name="capture",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="claims", to="webapp.capture"
            ),
        ),
        migrations.AddField(
            model_name="contentpiece",
            name="content",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="pieces", to="webapp.content"
            ),
        ),
        migrations.CreateModel(
            name="EntryText",
            fields=[
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="written",
                        serialize=False,
                        to="webapp.entry",
                    ),
                ),
                ("language", models.CharField(db_index=True, max_length=2)),
                ("made_from", models.CharField(blank=True, max_length=32)),
                ("url", models.TextField(blank=True)),
                ("title", models.TextField(blank=True)),
                ("title_terms", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
                ("text_terms", models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name="entry",
            name="crawler",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="entries", to="webapp.crawler"
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="record",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="entry", to="webapp.record"
            ),
        ),
        migrations.AddField(
            model_name="capture",
            name="entry",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="captures",
                to="webapp.entry",
            ),
        ),
        migrations.AddIndex(
            model_name="capture",
            index=models.Index(
                condition=models.Q(("payload_digest__isnull", False)), fields=["payload_digest"], name="payloads"
            ),
        ),
        migrations.AddIndex(
            model_name="capture",
            index=models.Index(fields=["url_key", "fetched_at"], name="webapp_capt_url_key_8fb933_idx"),
        ),
        migrations.AddIndex(
            model_name="capture",
            index=models.Index(
                condition=models.Q(("crawler__isnull", False)), fields=["crawler", "fetched_at"], name="crawled"
            ),
        ),
        migrations.AddIndex(
            model_name="capture",
            index=models.Index(
                condition=models.Q(("entry__isnull", False)), fields=["entry", "fetched_at"], name="searchable"
            ),
        ),
        migrations.AddField(
            model_name="mention",
            name="entry",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="mentions", to="webapp.entry"
            ),
        ),
        migrations.AddField(
            model_name="revisit",
            name="archive",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="revisits", to="webapp.archivefile"
            ),
        ),
        migrations.AddField(
            model_name="upload",
            name="archive",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="uploads", to="webapp.archivefile"
            ),
        ),
        migrations.AddField(
            model_name="uploadpiece",
            name="upload",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="pieces", to="webapp.upload"
            ),
        ),
        migrations.AddIndex(
            model_name="caption",
            index=models.Index(condition=models.Q(("is_applied", False)), fields=["url_key"], name="new_captions"),
        ),
        migrations.AddIndex(
            model_name="claim",
            index=models.Index(condition=models.Q(("is_inherited", True)), fields=["id"], name="inherited"),
        ),
        migrations.AddConstraint(
            model_name="claim",
            constraint=models.UniqueConstraint(fields=("capture", "archive"), name="one_claim"),
        ),
        migrations.AddConstraint(
            model_name="contentpiece",
            constraint=models.UniqueConstraint(fields=("content", "start"), name="one_content_piece"),
        ),
        migrations.AddIndex(
            model_name="mention",
            index=models.Index(fields=["first", "last", "entry"], name="webapp_ment_first_4e75c1_idx"),
        ),
        migrations.AddIndex(
            model_name="revisit",
            index=models.Index(condition=models.Q(("is_due", True)), fields=["id"], name="due_revisits"),
        ),
        migrations.AddConstraint(
            model_name="revisit",
            constraint=models.UniqueConstraint(fields=("key", "archive"), name="one_revisit"),
        ),
        migrations.AddConstraint(
            model_name="uploadpiece",
            constraint=models.UniqueConstraint(fields=("upload", "number"), name="one_piece"),
        ),
    ]
