"""Camera frames: their encodings, depths and files."""
