"""The weather and light conditions of the DANet paper's Table 1."""

CONDITIONS = (
    "heavy_rain",
    "snow",
    "sleet",
    "dense_fog",
    "haze",
    "mist",
    "clear_night",
    "backlit_night",
    "dusk_dawn",
    "overcast_day",
    "harsh_sunlight",
    "emergency_lighting",
)
UNKNOWN = "unknown"

RAIN = ("heavy_rain", "sleet")
FOG = ("dense_fog", "haze", "mist")
NIGHT = ("clear_night", "backlit_night", "emergency_lighting")
FAIR = ("dusk_dawn", "overcast_day", "harsh_sunlight")
