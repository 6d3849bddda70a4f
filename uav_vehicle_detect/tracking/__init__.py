"""Which vehicle is which, and where on the ground it is. Nothing here knows ROS.

`VideoTracker` gives a camera's detections their ids. `Locator` joins detections to the aircraft's
`samples`, and `geojson` writes out what it finds.
"""
