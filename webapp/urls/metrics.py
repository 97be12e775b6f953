from django.urls import path

from webapp.views import metrics

urlpatterns = [path("metrics", metrics.scrape, name="metrics")]
