"""Plumbing: the cache, parallel work, arrays and safe output."""
