"""Many documents: for now, the cache of those that were read."""
