"""The report: its data, and its JSON file."""
