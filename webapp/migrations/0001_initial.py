import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import webapp.models.crawlers
import webapp.models.fields
import webapp.models.records


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Content",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("compressed", models.BinaryField()),
                ("size", models.PositiveBigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Crawler",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(default="list", max_length=4)),
                ("name", models.CharField(max_length=100, unique=True)),
                ("url", models.TextField()),
                ("every", models.CharField(max_length=8)),
                ("at", models.CharField(blank=True, max_length=5)),
                ("on", models.CharField(blank=True, max_length=9)),
                ("timezone", models.CharField(blank=True, max_length=64)),
                ("paused", models.BooleanField(default=False)),
                (
                    "secret",
                    models.CharField(default=webapp.models.crawlers.new_secret, max_length=32, null=True, unique=True),
                ),
                ("fixed", models.JSONField(default=list)),
                ("announces_records", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("next_run_at", models.DateTimeField(db_index=True, null=True)),
                ("lease", models.CharField(blank=True, max_length=32)),
                ("leased_until", models.DateTimeField(null=True)),
                ("revision", models.PositiveBigIntegerField(default=0)),
                ("etag", models.TextField(blank=True)),
                ("last_modified", models.TextField(blank=True)),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("language", models.CharField(blank=True, max_length=40)),
                ("settled", models.JSONField(default=dict)),
                ("last_run_at", models.DateTimeField(null=True)),
                ("seen_at", models.DateTimeField(null=True)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("alarm", models.TextField(blank=True)),
                ("is_suspended", models.BooleanField(default=False)),
                ("short_runs", models.PositiveIntegerField(default=0)),
                ("history", models.JSONField(default=list)),
                ("order", models.JSONField(default=list)),
                ("change", models.PositiveBigIntegerField(default=0)),
                ("record_count", models.PositiveBigIntegerField(default=0)),
                ("held_count", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Disk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reserve_mb", models.PositiveIntegerField(default=500)),
                ("was_full", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Host",
            fields=[
                ("name", models.CharField(max_length=300, primary_key=True, serialize=False)),
                ("next_turn_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Topic",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                ("words", models.JSONField(default=list)),
                (
                    "secret",
                    models.CharField(default=webapp.models.crawlers.new_secret, max_length=32, null=True, unique=True),
                ),
                ("revision", models.PositiveBigIntegerField(default=1)),
                ("learned_revision", models.PositiveBigIntegerField(default=0)),
                ("learned_among", models.PositiveBigIntegerField(default=0)),
                ("questions", models.JSONField(default=list)),
                ("followed_change", models.PositiveBigIntegerField(default=0)),
                ("followed_row", models.PositiveBigIntegerField(default=0)),
                ("refile_below", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Receiver",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("service", models.CharField(max_length=100)),
                ("address", models.TextField()),
                ("claimed_until", models.DateTimeField(null=True)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("problem", models.TextField(blank=True)),
                ("retry_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="RobotsFile",
            fields=[
                ("origin", models.CharField(max_length=310, primary_key=True, serialize=False)),
                ("text", models.TextField()),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="SignInAttempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name_key", models.CharField(db_index=True, max_length=64)),
                ("source", models.CharField(db_index=True, max_length=64)),
                ("made_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "secret",
                    models.CharField(default=webapp.models.crawlers.new_secret, max_length=32, null=True, unique=True),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Workspace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("timezone", models.CharField(default="UTC", max_length=64)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                ("change", models.PositiveBigIntegerField(default=0)),
                ("example_additions", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("label", models.CharField(max_length=80)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("used_at", models.DateTimeField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Asset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("page", models.CharField(max_length=32)),
                ("key", models.CharField(max_length=32)),
                ("content_type", models.CharField(blank=True, max_length=40)),
                ("size", models.PositiveIntegerField()),
                ("seconds", models.FloatField()),
                ("expires_at", models.DateTimeField(db_index=True)),
                ("data", models.BinaryField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("page", "key"), name="one_asset_for_a_page")],
            },
        ),
        migrations.CreateModel(
            name="DiskUse",
            fields=[
                (
                    "crawler",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="disk_use",
                        serialize=False,
                        to="webapp.crawler",
                    ),
                ),
                ("captures", models.PositiveBigIntegerField()),
                ("records", models.PositiveBigIntegerField()),
                ("marks", models.PositiveBigIntegerField()),
                ("revision", models.PositiveBigIntegerField()),
                ("good_until", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                (
                    "crawler",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="site",
                        serialize=False,
                        to="webapp.crawler",
                    ),
                ),
                ("max_pages", models.PositiveIntegerField(default=2000)),
                ("max_depth", models.PositiveSmallIntegerField(default=10)),
                ("max_minutes", models.PositiveIntegerField(default=60)),
                ("max_days", models.PositiveIntegerField(null=True)),
                ("section", models.TextField(blank=True)),
                ("area", models.JSONField(null=True)),
                ("rule", models.JSONField(null=True)),
                ("home", models.TextField(blank=True)),
                ("progress", models.JSONField(null=True)),
                ("yields", models.JSONField(default=dict)),
                ("walked_as", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Watch",
            fields=[
                (
                    "crawler",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="watch",
                        serialize=False,
                        to="webapp.crawler",
                    ),
                ),
                ("is_broken", models.BooleanField(default=False)),
                ("run_id", models.PositiveBigIntegerField(default=0)),
                ("version_number", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Capture",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_source", models.BooleanField(default=True)),
                ("url", models.TextField()),
                ("content_type", models.TextField(blank=True)),
                ("etag", models.TextField(blank=True)),
                ("last_modified", models.TextField(blank=True)),
                ("fetched_at", models.DateTimeField()),
                (
                    "content",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="captures", to="webapp.content"
                    ),
                ),
                (
                    "crawler",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="captures",
                        to="webapp.crawler",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                ("sample", webapp.models.fields.PackedField()),
                ("teaching", models.JSONField()),
                ("since", models.DateTimeField(null=True)),
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("url", models.TextField()),
                ("title", models.TextField(blank=True)),
                ("return_to", models.TextField(blank=True)),
                ("history", models.JSONField(default=list)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "capture",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="drafts",
                        to="webapp.capture",
                    ),
                ),
                (
                    "crawler",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="draft",
                        to="webapp.crawler",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("label", models.CharField(max_length=80)),
                ("makes_administrator", models.BooleanField(default=False)),
                ("expires_at", models.DateTimeField()),
                (
                    "invited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Learned",
            fields=[
                (
                    "topic",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="learned",
                        serialize=False,
                        to="webapp.topic",
                    ),
                ),
                ("model", webapp.models.fields.PackedField()),
            ],
        ),
        migrations.CreateModel(
            name="QueuedSource",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                ("host", models.TextField()),
                ("name", models.CharField(blank=True, max_length=100)),
                ("every", models.CharField(max_length=8)),
                ("at", models.CharField(blank=True, max_length=5)),
                ("on", models.CharField(blank=True, max_length=9)),
                ("tags", models.JSONField(default=list)),
                ("batch", models.CharField(max_length=32)),
                ("is_saving", models.BooleanField(db_index=True, default=False)),
                ("leased_until", models.DateTimeField(null=True)),
                ("needs_marks", models.BooleanField(default=False)),
                ("error", models.TextField(blank=True)),
                (
                    "draft",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="queued",
                        to="webapp.draft",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SourceRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(default=webapp.models.records.new_key, max_length=24)),
                ("data", models.JSONField()),
                ("fetched_at", models.DateTimeField()),
                ("content_key", models.CharField(max_length=32)),
                ("guid_key", models.CharField(blank=True, max_length=32)),
                ("link_key", models.CharField(blank=True, max_length=32)),
                ("detail", models.JSONField(null=True)),
                ("detail_tries", models.PositiveSmallIntegerField(default=0)),
                ("first_seen", models.DateTimeField()),
                ("listed", models.BooleanField(default=True)),
                ("last_seen", models.DateTimeField(null=True)),
                ("cause", models.CharField(blank=True, max_length=12)),
                ("reason", models.TextField(blank=True)),
                (
                    "capture",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="rows",
                        to="webapp.capture",
                    ),
                ),
                (
                    "crawler",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="webapp.crawler",
                    ),
                ),
                (
                    "detail_capture",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="detailed_rows",
                        to="webapp.capture",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Filing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_in", models.BooleanField()),
                ("change", models.PositiveBigIntegerField()),
                (
                    "crawler",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="filings", to="webapp.crawler"
                    ),
                ),
                (
                    "topic",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="filings",
                        to="webapp.topic",
                    ),
                ),
                (
                    "row",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="filings", to="webapp.sourcerow"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("started_at", models.DateTimeField(db_index=True)),
                ("seconds", models.FloatField()),
                ("status", models.CharField(max_length=10)),
                ("message", models.TextField()),
                ("new", models.PositiveIntegerField(default=0)),
                ("changed", models.PositiveIntegerField(default=0)),
                ("held", models.PositiveIntegerField(default=0)),
                ("fetched", models.PositiveIntegerField(default=0)),
                ("links", models.PositiveIntegerField(default=0)),
                ("distinct_urls", models.PositiveIntegerField(default=0)),
                ("outside_links", models.PositiveIntegerField(default=0)),
                ("refused", models.PositiveIntegerField(default=0)),
                ("drought", models.CharField(blank=True, max_length=8)),
                ("errors", models.JSONField(default=dict)),
                (
                    "crawler",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="webapp.crawler"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SitePage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                ("key", models.CharField(max_length=32)),
                ("state", models.CharField(default="waiting", max_length=7)),
                ("title", models.TextField(blank=True)),
                ("fetched_at", models.DateTimeField(null=True)),
                ("is_story_by_hand", models.BooleanField(null=True)),
                ("signs", models.JSONField(null=True)),
                ("role", models.CharField(default="page", max_length=7)),
                ("depth", models.PositiveSmallIntegerField(default=0)),
                ("shape", models.TextField(blank=True)),
                ("via", models.TextField(blank=True)),
                ("is_archive", models.BooleanField(default=False)),
                ("is_section", models.BooleanField(default=False)),
                ("day", models.DateField(null=True)),
                ("score", models.FloatField(default=0)),
                ("priority", models.FloatField(null=True)),
                ("patience", models.PositiveSmallIntegerField(default=1)),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("error", models.CharField(blank=True, max_length=12)),
                ("etag", models.TextField(blank=True)),
                ("last_modified", models.TextField(blank=True)),
                ("text_key", models.CharField(max_length=32, null=True)),
                ("claim_key", models.CharField(max_length=32, null=True)),
                ("title_key", models.CharField(max_length=32, null=True)),
                (
                    "crawler",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pages",
                        to="webapp.crawler",
                    ),
                ),
                (
                    "row",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="pages",
                        to="webapp.sourcerow",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="crawler",
            name="tags",
            field=models.ManyToManyField(related_name="crawlers", to="webapp.tag"),
        ),
        migrations.CreateModel(
            name="Tick",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("is_in", models.BooleanField(null=True)),
                (
                    "row",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="ticks",
                        to="webapp.sourcerow",
                    ),
                ),
                (
                    "topic",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ticks",
                        to="webapp.topic",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sample", webapp.models.fields.PackedField()),
                ("teaching", models.JSONField()),
                ("since", models.DateTimeField(null=True)),
                ("number", models.PositiveIntegerField()),
                ("patterns", models.TextField()),
                ("kind", models.CharField(default="marked", max_length=8)),
                ("origin", models.TextField()),
                ("released", models.JSONField(default=list)),
                ("fields", models.JSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "crawler",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="webapp.crawler"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=12)),
                ("title", models.TextField()),
                ("body", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("state", models.CharField(default="waiting", max_length=8)),
                ("sent_at", models.DateTimeField(null=True)),
                (
                    "receiver",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="alerts", to="webapp.receiver"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["receiver", "state", "sent_at"], name="webapp_aler_receive_21119d_idx")
                ],
            },
        ),
        migrations.CreateModel(
            name="Record",
            fields=[
                (
                    "row",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="record",
                        serialize=False,
                        to="webapp.sourcerow",
                    ),
                ),
                ("text", models.JSONField()),
                ("values", models.JSONField()),
                ("link", models.TextField(blank=True)),
                ("image", models.TextField(blank=True)),
                ("withdrawn", models.BooleanField(default=False)),
                ("updated_at", models.DateTimeField()),
                ("change", models.PositiveBigIntegerField()),
                ("corrections", models.JSONField(default=dict)),
                ("withdrawn_by_hand", models.BooleanField(default=False)),
                (
                    "crawler",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="records",
                        to="webapp.crawler",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="records", to="webapp.version"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="sourcerow",
            index=models.Index(fields=["crawler", "listed"], name="webapp_sour_crawler_85557d_idx"),
        ),
        migrations.AddIndex(
            model_name="sourcerow",
            index=models.Index(fields=["crawler", "content_key"], name="webapp_sour_crawler_179605_idx"),
        ),
        migrations.AddIndex(
            model_name="sourcerow",
            index=models.Index(fields=["crawler", "guid_key"], name="webapp_sour_crawler_81e3f8_idx"),
        ),
        migrations.AddIndex(
            model_name="sourcerow",
            index=models.Index(fields=["crawler", "link_key"], name="webapp_sour_crawler_29b047_idx"),
        ),
        migrations.AddIndex(
            model_name="sourcerow",
            index=models.Index(
                condition=models.Q(("cause", ""), _negated=True), fields=["crawler", "id"], name="held_rows"
            ),
        ),
        migrations.AddIndex(
            model_name="filing",
            index=models.Index(fields=["topic", "crawler", "row"], name="webapp_fili_topic_i_fe8e97_idx"),
        ),
        migrations.AddConstraint(
            model_name="filing",
            constraint=models.UniqueConstraint(fields=("topic", "row"), name="one_filing"),
        ),
        migrations.AddIndex(
            model_name="sitepage",
            index=models.Index(
                condition=models.Q(("priority__isnull", False)), fields=["crawler", "-priority", "id"], name="frontier"
            ),
        ),
        migrations.AddIndex(
            model_name="sitepage",
            index=models.Index(fields=["crawler", "state"], name="webapp_site_crawler_ded994_idx"),
        ),
        migrations.AddIndex(
            model_name="sitepage",
            index=models.Index(fields=["crawler", "text_key"], name="webapp_site_crawler_004512_idx"),
        ),
        migrations.AddIndex(
            model_name="sitepage",
            index=models.Index(fields=["crawler", "title_key"], name="webapp_site_crawler_532701_idx"),
        ),
        migrations.AddConstraint(
            model_name="sitepage",
            constraint=models.UniqueConstraint(fields=("crawler", "key"), name="one_page_an_address"),
        ),
        migrations.AddConstraint(
            model_name="tick",
            constraint=models.UniqueConstraint(fields=("topic", "row"), name="one_tick"),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("crawler", "number"), name="one_version_a_number"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["crawler", "row"], name="webapp_reco_crawler_b1988d_idx"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["crawler", "change"], name="webapp_reco_crawler_8499bd_idx"),
        ),
    ]
