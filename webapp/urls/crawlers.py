from django.urls import path

from webapp.views import asking, crawlers, fields, patterns, records, undoing, versions, workspace

urlpatterns = [
    path("settings", workspace.settings, name="settings"),
    path("settings/fields", fields.fields, name="fields"),
    path("crawlers/<int:crawler_id>", records.records, name="crawler"),
    path("crawlers/<int:crawler_id>/records/<slug:key>", records.correct, name="record"),
    path("crawlers/<int:crawler_id>/records/<slug:key>/withdraw", records.withdraw, name="withdraw"),
    path("crawlers/<int:crawler_id>/runs", crawlers.runs, name="runs"),
    path("crawlers/<int:crawler_id>/status", crawlers.status, name="crawler-status"),
    path("crawlers/<int:crawler_id>/run", crawlers.run_now, name="run-now"),
    path("crawlers/<int:crawler_id>/trust", asking.trust, name="trust"),
    path("crawlers/<int:crawler_id>/undo/<int:edit_id>", undoing.undo, name="undo-edit"),
    path("crawlers/<int:crawler_id>/pause", crawlers.pause, name="pause"),
    path("crawlers/<int:crawler_id>/settings", crawlers.settings, name="crawler-settings"),
    path("crawlers/<int:crawler_id>/remove", crawlers.remove, name="remove"),
    path("crawlers/<int:crawler_id>/patterns", patterns.patterns, name="patterns"),
    path("crawlers/<int:crawler_id>/patterns.<slug:format>", patterns.drawing, name="drawing"),
    path("crawlers/<int:crawler_id>/versions", versions.versions, name="versions"),
    path("crawlers/<int:crawler_id>/versions/<int:number>", versions.compare, name="version"),
]
