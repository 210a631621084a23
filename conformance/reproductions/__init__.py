"""Python that shows a finding with the library alone."""
