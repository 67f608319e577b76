"""One rule for labels, agreement and reports: pair the parts, then count those that agree."""
