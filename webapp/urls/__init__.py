from django.urls import include, path

AREAS = (
    *("home", "accounts", "marking", "crawlers", "review", "imports", "exports", "api", "upkeep", "sites", "topics"),
    *("search", "archives", "captures", "metrics"),
)

urlpatterns = [path("", include(f"webapp.urls.{area}")) for area in AREAS]
