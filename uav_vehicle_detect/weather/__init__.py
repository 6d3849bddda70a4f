"""The 12 conditions, the tagger that names them and the model that imitates them."""
