"""What a report means: its causes, comparisons and verdict, as data and as text."""
