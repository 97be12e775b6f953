"""Fetching for the applications: the shared fetchers, what they remember of hosts, and the example source."""
