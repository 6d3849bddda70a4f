import pytest

from uav_vehicle_detect.bags.reading import Bag
from uav_vehicle_detect.bags.topics import find_cameras, find_labels, find_recorded
from uav_vehicle_detect.errors import InputError

DEEP = {"deep": True}


@pytest.fixture
def cameras(recorder, tmp_path):
    def find(topics, transport="raw", **named):
        path = tmp_path / str(len(list(tmp_path.iterdir())))
        frames = [recorder.noise(name, 1, **options) for name, options in topics.items()]
        with Bag(recorder.write(path, [frame for (frame,) in frames])) as bag:
            found = find_cameras(bag, named, ["visible", "thermal"], transport)
        return {kind: camera.topic.name for kind, camera in found.items()}

    return find


@pytest.mark.parametrize(
    ("visible", "thermal", "options"),
    [
        ("/cam0/image", "/cam1/image", DEEP),
        ("/firefly/image_raw", "/flir_boson/image_raw", {}),
        ("/flir_camera/image_raw", "/IRCam/image", {}),
        ("/eo/image", "/cam1/image/compressed", DEEP | {"compressed": True}),
    ],
)
def test_a_drivers_own_names_need_no_option(cameras, visible, thermal, options):
    others = {"/depth/image_rect_raw": DEEP, "/debug_image/compressed": {"compressed": True}}
    found = cameras({visible: {}, thermal: options, **others})
    assert found == {"visible": visible, "thermal": thermal}


def test_one_camera_recorded_both_ways_follows_the_transport(cameras):
    topics = {"/cam/image_raw": {}, "/cam/image_raw/compressed": {"compressed": True}}
    assert cameras(topics) == {"visible": "/cam/image_raw"}
    assert cameras(topics, "compressed") == {"visible": "/cam/image_raw/compressed"}


def test_two_likely_cameras_are_listed_with_the_option_that_picks_one(cameras):
    topics = {"/left/image": {}, "/right/image": {}}
    with pytest.raises(InputError, match=r"(?s)/left/image.*/right/image.*--visible-topic"):
        cameras(topics)
    assert cameras(topics, visible="right/image") == {"visible": "/right/image"}
    assert cameras(topics, thermal="/left/image")["visible"] == "/right/image"
    with pytest.raises(InputError, match=r"(?s)no such /rear.*/left/image"):
        cameras(topics, visible="/rear")


def test_labels_and_recorded_detections_are_told_apart(recorder, tmp_path):
    names = ("/sim/ground_truth", "/uav/detections", "/yolo/boxes")
    with Bag(
        recorder.write(tmp_path / "a", [recorder.boxes(name, 0, []) for name in names])
    ) as bag:
        labels = find_labels(bag, None)
        assert labels.name == names[0]
        with pytest.raises(InputError, match="--detections-topic"):
            find_recorded(bag, None, labels)
        assert find_recorded(bag, names[2], labels).name == names[2]
