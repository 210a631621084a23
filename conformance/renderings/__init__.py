"""The summary as Markdown and as a page."""
