"""The routes under /api/v1. Each parses, calls the library and renders."""
