"""Evidence that metrics share."""
