"""The Metric contract, the registry, and one file per metric or family."""
