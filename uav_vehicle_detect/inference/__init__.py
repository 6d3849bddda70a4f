"""From an image to its vehicles: the Detector, its back ends and export."""
