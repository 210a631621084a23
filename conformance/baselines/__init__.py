"""Baselines: the faults that a project accepts for now, in a TOML file that people edit."""
