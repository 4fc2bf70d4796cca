"""Bytes to `Document`. One module a format makes drafts; `assemble` does what all formats share."""
