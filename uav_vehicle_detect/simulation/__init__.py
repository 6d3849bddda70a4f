"""A seeded aerial scene with moving, labelled vehicles.

The world is in metres: x east, y north, z up, from the middle of a road junction. Angles are in
radians, anticlockwise from east. Colours are BGR, 0 to 255.
"""
