"""Flags and the configuration file, merged once into one typed object."""
