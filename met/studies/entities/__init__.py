"""Named entities: scores, and whether recognisers fail where morphology is hard (Klimek and others, 2017)."""
