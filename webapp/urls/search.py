from django.urls import path

from webapp.views import saved_searches, search

urlpatterns = [
    path("search", search.search, name="search"),
    path("search/saved", saved_searches.saved, name="saved-searches"),
    path("search/saved/new", saved_searches.save, name="save-search"),
    path("search/saved/<int:search_id>", saved_searches.change, name="change-saved-search"),
    path("out/search/<slug:secret>.rss", saved_searches.feed, name="search-feed"),
]
