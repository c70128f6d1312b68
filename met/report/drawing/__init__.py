"""How figures are drawn. `met.report.charts` decides which there are."""
