"""Why a system gains or loses: by topic, by merge and by query term."""

from met.retrieval.explain.tables import moved_topic_tables

__all__ = ["moved_topic_tables"]
