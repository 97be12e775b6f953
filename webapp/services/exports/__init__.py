"""Records and crawlers as others get them: exports, definition files and the API."""
