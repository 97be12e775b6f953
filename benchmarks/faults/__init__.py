"""Real processes under faults, and an audit of what they stored against what the sources served."""
