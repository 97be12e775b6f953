from django.urls import path

from webapp.views import events, review

urlpatterns = [
    path("review", review.review, name="review"),
    path("crawlers/<int:crawler_id>/review", review.of_crawler, name="held-rows"),
    path("crawlers/<int:crawler_id>/review/undo", events.undo, name="undo-event"),
    path("crawlers/<int:crawler_id>/review/<int:version>/undo", review.undo, name="undo-answer"),
    path("crawlers/<int:crawler_id>/review/<int:version>/rows/<slug:key>", review.answer, name="answer"),
]
