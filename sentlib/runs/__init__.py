"""From a spec to a record: split, train, store and schedule."""
