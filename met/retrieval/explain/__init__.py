"""Why a system gains or loses: by topic, by merge and by query term."""
