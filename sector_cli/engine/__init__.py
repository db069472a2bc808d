"""From a bank, through the metrics, to a result with verdicts."""
