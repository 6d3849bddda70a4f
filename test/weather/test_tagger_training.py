from pathlib import Path

import numpy as np
import pytest

from uav_vehicle_detect.cameras.files import write_image
from uav_vehicle_detect.cli.train_tagger import train_tagger
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.training.tagger_sources import split_flights, split_photos
from uav_vehicle_detect.weather.tagger import WeatherTagger


def test_a_flight_is_held_out_whole():
    paths = [Path(f"{flight}_{frame}.jpg") for flight in range(10) for frame in range(3)]
    learnt, held = ({path.name[0] for path in part} for part in split_flights(paths))
    assert (len(learnt), len(held), learnt & held) == (8, 2, set())


def test_a_webcam_is_held_out_by_day_and_by_night(tmp_path):
    for folder in ("day", "night"):
        for camera in range(5):
            write_image(tmp_path / folder / f"{camera}.png", np.zeros((40 + camera, 40), np.uint8))
    assert split_photos(tmp_path)[1] == [tmp_path / "day/0.png", tmp_path / "night/0.png"]


def test_photographs_need_a_folder_that_names_their_weather(tmp_path):
    with pytest.raises(InputError, match="folder named heavy_rain"):
        split_photos(tmp_path)


def test_the_command_learns_a_users_own_weather(tmp_path, clear_frame):
    aerial, photos, output = tmp_path / "aerial", tmp_path / "photos", tmp_path / "own.safetensors"
    frame = clear_frame[:200, :200]
    green = frame * np.uint8([0, 1, 0])
    write_image(aerial / "images/a.png", frame)
    write_image(photos / "snow/a.png", green)
    (aerial / "annotations").mkdir()
    (aerial / "annotations/a.txt").write_text("1,1,9,9,1,4,0,0\n")
    train_tagger(aerial, photos, output, photo_terms="mine", flights=0, steps=80)
    tagger = WeatherTagger(output)
    assert tagger(green).condition == "snow" != tagger(frame).condition
    assert tagger.header["training"]["data"][1] == {"name": "photos", "images": 1, "terms": "mine"}
