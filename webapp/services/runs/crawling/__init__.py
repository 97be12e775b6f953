"""The run of a site crawler. It commits as it goes. See docs/spider.md."""
