"""Labelled data sets, read as they are published."""
