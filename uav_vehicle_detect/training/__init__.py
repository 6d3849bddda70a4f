"""Training: from labelled data sets to a weights file."""
