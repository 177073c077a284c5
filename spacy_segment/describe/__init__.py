"""What is said of a segment: keywords, exemplar, title and summary."""
