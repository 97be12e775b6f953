from django.urls import path

from webapp.views import captures, keeping

urlpatterns = [
    path("captures/<int:capture_id>/", captures.capture, name="capture"),
    path("captures/<int:capture_id>/download", captures.download, name="capture-download"),
    path("captures/<int:capture_id>/image", captures.image, name="capture-image"),
    path("captures/<int:capture_id>/links/<slug:key>", captures.follow, name="archived-link"),
    # The frame of a capture may load only from this folder.
    path("archived/<int:capture_id>/style/<slug:key>", captures.asset, {"kind": "style"}, name="archived-style"),
    path("archived/<int:capture_id>/media/<slug:key>", captures.asset, {"kind": "media"}, name="archived-media"),
    path("crawlers/<int:crawler_id>/captures", captures.of_crawler, name="crawler-captures"),
    path("crawlers/<int:crawler_id>/keeping", keeping.save, name="crawler-keeping"),
]
