"""Allocator, experts and decision: one orchestration, whoever its members are."""
