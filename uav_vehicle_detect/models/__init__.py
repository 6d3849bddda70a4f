"""The networks, their shared layers and the weights file."""
