import pytest

from uav_vehicle_detect.data.dataset import IGNORED
from uav_vehicle_detect.data.formats import open_dataset
from uav_vehicle_detect.errors import InputError

ROWS = """10,20,30,40,1,4,0,0
1,2,3,4,1,9,0,1,
5,5,2,6,1,1,0,0
0,0,50,60,0,0,0,0
7,8,9,10,1,11,0,0
"""


def test_vehicles_are_kept_people_dropped_and_regions_ignored(root, write, labels, saved):
    write("train/images/a.1.JPG")
    write("train/images/Thumbs.db", "junk")
    write("train/annotations/a.1.TXT", saved(ROWS))
    vehicles = [("car", 10, 20, 30, 40), ("bus", 1, 2, 3, 4)]
    assert labels() == [[*vehicles, (IGNORED, 0, 0, 50, 60), (IGNORED, 7, 8, 9, 10)]]
    assert open_dataset(root, "train").cameras == ("visible",)


@pytest.mark.parametrize(
    "row", ["1,2,3,4,1,4", "1,2,3,4,1,12,0,0", "1,2,-3,4,1,4,0,0", "1,2,nan,4,1,4,0,0", "x,y"]
)
def test_a_bad_row_is_named_by_file_and_line(write, labels, row):
    write("images/a.jpg")
    write("annotations/a.txt", f"1,2,3,4,1,4,0,0\n\n{row}\n")
    with pytest.raises(InputError, match=r"a\.txt, line 3"):
        labels()


def test_an_image_without_annotations_is_refused(write, labels):
    write("images/a.jpg")
    write("annotations/b.txt", ROWS)
    with pytest.raises(InputError, match=r"a\.txt"):
        labels()
