"""Making gold for full analysers: the steps of `met gold`."""
