"""Behind the marking screen: drafts, what is shown of them, and test runs."""
