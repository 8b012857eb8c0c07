"""What CoCo+ reports: a verdict on each pair, its witnesses, and the effects of the contexts."""
