"""What each condition does at severity 1. A pair is a range, drawn from anew for each frame."""

from dataclasses import dataclass

Span = tuple[float, float]
Colour = tuple[float, float, float]  # BGR


@dataclass(frozen=True)
class Particles:
    cover: Span  # the share of the frame that they lie on
    length_px: Span
    width_px: Span


@dataclass(frozen=True)
class Lamps:
    spacing_px: float
    radius_px: Span
    glare: Span  # grey levels at a lamp's centre
    colours: tuple[Colour, ...]


@dataclass(frozen=True)
class Look:
    transmission: Span = (1, 1)
    airlight: Span = (150, 245)
    air_warmth: Span = (-0.05, 0.03)  # red gains this share, and blue loses it
    exposure: Span = (1, 1)
    warmth: Span = (0, 0)
    contrast: Span = (1, 1)
    saturation: Span = (1, 1)
    blur_px: Span = (0, 0)
    noise: Span = (0, 3)  # grey levels
    particles: tuple[Particles, ...] = ()
    lamps: Lamps | None = None
    thermal_transmission: float = 1
    thermal_noise: float = 0  # as a share of the scene's standard deviation


STREAKS = Particles((0.04, 0.4), (8, 60), (0.7, 2.4))
FLAKES = Particles((0.03, 0.14), (1, 7), (1.6, 4.5))
PELLETS = Particles((0.01, 0.05), (1, 4), (1, 2.5))
SHORT_STREAKS = Particles((0.03, 0.14), (5, 18), (0.8, 2.2))
DROPLETS = Particles((0.001, 0.012), (1, 4), (0.6, 1.2))

SODIUM, WHITE, COLD = (0.35, 0.7, 1.0), (0.95, 1.0, 1.0), (1.0, 0.9, 0.75)
RED, BLUE, MAGENTA = (0.1, 0.1, 1.0), (1.0, 0.25, 0.1), (0.9, 0.3, 1.0)

LOOKS = {
    "heavy_rain": Look(
        transmission=(0.48, 0.7),
        airlight=(90, 220),
        exposure=(0.6, 1),
        saturation=(0.6, 1),
        blur_px=(0, 2.2),
        particles=(STREAKS,),
        thermal_transmission=0.45,
        thermal_noise=0.14,
    ),
    "snow": Look(
        transmission=(0.45, 0.75),
        airlight=(195, 250),
        exposure=(0.95, 1.25),
        warmth=(-0.08, 0),
        saturation=(0.4, 0.9),
        blur_px=(0, 0.9),
        particles=(FLAKES,),
        thermal_transmission=0.5,
        thermal_noise=0.12,
    ),
    "sleet": Look(
        transmission=(0.5, 0.75),
        airlight=(120, 220),
        exposure=(0.7, 1),
        warmth=(-0.08, 0),
        saturation=(0.5, 0.9),
        blur_px=(0, 1.4),
        particles=(SHORT_STREAKS, PELLETS),
        thermal_transmission=0.5,
        thermal_noise=0.14,
    ),
    "dense_fog": Look(
        transmission=(0.13, 0.2),
        airlight=(150, 255),
        blur_px=(0, 1.3),
        thermal_transmission=0.35,
        thermal_noise=0.1,
    ),
    "haze": Look(
        transmission=(0.26, 0.38),
        air_warmth=(0.02, 0.16),
        blur_px=(0, 0.7),
        thermal_transmission=0.85,
        thermal_noise=0.03,
    ),
    "mist": Look(
        transmission=(0.36, 0.5),
        air_warmth=(-0.08, 0),
        blur_px=(0, 1),
        particles=(DROPLETS,),
        thermal_transmission=0.65,
        thermal_noise=0.06,
    ),
    "clear_night": Look(
        exposure=(0.07, 0.16),
        warmth=(-0.2, 0.25),
        contrast=(0.95, 1.2),
        saturation=(0.6, 1.1),
        blur_px=(0, 0.9),
        noise=(2, 12),
        lamps=Lamps(420, (20, 70), (0, 45), (SODIUM, WHITE, COLD)),
    ),
    "backlit_night": Look(
        exposure=(0.09, 0.2),
        warmth=(-0.2, 0.25),
        contrast=(0.95, 1.2),
        blur_px=(0, 0.9),
        noise=(2, 10),
        lamps=Lamps(210, (8, 34), (150, 420), (WHITE, WHITE, COLD, SODIUM, MAGENTA)),
    ),
    "dusk_dawn": Look(
        transmission=(0.85, 1),
        airlight=(70, 140),
        air_warmth=(0.1, 0.3),
        exposure=(0.42, 0.7),
        warmth=(0.15, 0.38),
        noise=(0, 5),
    ),
    "overcast_day": Look(
        exposure=(0.75, 1), warmth=(-0.07, 0.01), contrast=(0.7, 0.88), saturation=(0.55, 0.85)
    ),
    "harsh_sunlight": Look(
        exposure=(1.1, 1.5),
        warmth=(0, 0.08),
        contrast=(1.3, 1.7),
        saturation=(1, 1.25),
        lamps=Lamps(450, (6, 60), (40, 200), (WHITE,)),
    ),
    "emergency_lighting": Look(
        exposure=(0.09, 0.22),
        warmth=(-0.15, 0.15),
        blur_px=(0, 0.9),
        noise=(2, 10),
        lamps=Lamps(200, (16, 55), (110, 330), (RED, BLUE)),
    ),
}
