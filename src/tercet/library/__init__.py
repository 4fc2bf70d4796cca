"""Many documents: the cache of those that were read, their indexes, and batches of questions over them."""
