"""Many documents: the cache, the engines in use, batches, and the stored library with its search."""
