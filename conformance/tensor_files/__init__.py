"""Users' files of tensors: opening them, comparing two, and judging their byte order."""
