import json
import sys
from pathlib import Path

import pytest

RELEASED_HASH = "RIHS01_214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968"
DESCRIPTION = Path(sys.prefix, "share/vision_msgs/msg/Detection2DArray.json")


@pytest.mark.skipif(not DESCRIPTION.exists(), reason="vision_msgs comes from a sourced ROS 2")
def test_generated_detections_have_the_type_hash_of_the_released_package():
    hashes = json.loads(DESCRIPTION.read_text())["type_hashes"]
    by_type = {entry["type_name"]: entry["hash_string"] for entry in hashes}
    assert by_type["vision_msgs/msg/Detection2DArray"] == RELEASED_HASH
