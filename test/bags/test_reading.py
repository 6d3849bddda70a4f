import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from uav_vehicle_detect.bags.reading import Bag
from uav_vehicle_detect.errors import InputError

FORMATS = [
    *(("MCAP", compression) for compression in ("NONE", "STORAGE", "MESSAGE", "FILE")),
    *(("SQLITE3", compression) for compression in ("NONE", "MESSAGE", "FILE")),
    *(("ROS1", compression) for compression in ("NONE", "BZ2", "LZ4")),
]


@pytest.fixture(params=FORMATS, ids="-".join)
def recording(request, recorder, tmp_path):
    """The bag, its one storage file, and what was recorded."""
    storage, messages = request.param[0], recorder.noise(count=40)
    path = tmp_path / ("flight.bag" if storage == "ROS1" else "flight")
    recorder.write(path, messages, *request.param)
    return path, path if path.is_file() else next(path.glob("flight.*")), messages


def read(path, times_ns=None):
    with Bag(path) as bag:
        messages = bag.messages(bag.counts, times_ns)
        return digest((topic.name, *rest) for topic, *rest in messages), " ".join(bag.warnings)


def digest(messages):
    return [(topic, time, hash(bytes(message.data))) for topic, time, message in messages]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_format_reads_as_a_folder_and_as_a_file(recording):
    path, file, messages = recording
    assert read(path) == read(file) == (digest(messages), "")
    assert read(path, {messages[7][1]})[0] == digest(messages[7:8])


def test_a_bag_cut_off_by_a_power_loss_gives_its_beginning_and_is_left_alone(recording, tmp_path):
    path, file, messages = recording
    os.truncate(file, file.stat().st_size * 3 // 4 + 100)
    (tmp_path / "flight/metadata.yaml").unlink(missing_ok=True)
    before = contents(tmp_path)
    found, warnings = read(path)
    assert 18 <= len(found) <= 31
    assert found == digest(messages[: len(found)])
    assert f"{len(found)} messages over {(len(found) - 1) / 10:.1f} s were read" in warnings
    assert read(path, {messages[7][1]})[0] == found[7:8]
    assert contents(tmp_path) == before


@pytest.mark.parametrize("metadata", [None, "", "rosbag2_bagfile_information: {vers"])
@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_a_split_bag_without_metadata_is_read_in_order(recorder, tmp_path, storage, metadata):
    messages, folder = recorder.noise(count=11), tmp_path / "a #1?"
    folder.mkdir()
    for index, message in enumerate(messages):
        part = recorder.write(tmp_path / f"flight_{index}", [message], storage)
        shutil.move(next(part.glob("flight_*")), folder)
    if metadata is not None:
        (folder / "metadata.yaml").write_text(metadata)
    found, warnings = read(folder)
    assert found == digest(messages)
    assert "metadata.yaml is missing" in warnings
    assert "lost" not in warnings


def test_a_missing_part_of_a_split_bag_is_named_and_counted(recorder, tmp_path):
    path = recorder.write(tmp_path / "flight", recorder.noise(count=3))
    text = (
        (path / "metadata.yaml")
        .read_text()
        .replace("  - flight.mcap", "  - b.mcap\n  - flight.mcap")
    )
    (path / "metadata.yaml").write_text(text.replace("message_count: 3", "message_count: 8"))
    found, warnings = read(path)
    assert len(found) == 3
    assert "b.mcap is listed" in warnings
    assert "5 of the 8 messages" in warnings


def test_a_damaged_chunk_costs_only_its_own_messages(recorder, tmp_path):
    messages = recorder.noise(count=16, side=300)
    file = recorder.write(tmp_path / "flight", messages, "MCAP", "STORAGE") / "flight.mcap"
    content = file.read_bytes()
    second = content.index(b"\x28\xb5\x2f\xfd", 1000)
    file.write_bytes(content[:second] + bytes(4) + content[second + 4 :])
    found, warnings = read(file)
    assert found == digest(messages[:4] + messages[8:])
    assert "a damaged chunk was skipped" in warnings


def test_messages_still_in_sqlites_log_are_read(recorder, tmp_path):
    path = recorder.write(tmp_path / "flight", recorder.noise(count=3), "SQLITE3")
    with closing(sqlite3.connect(path / "flight.db3", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode=WAL")
        database.execute("INSERT INTO messages SELECT id + 3, 1, timestamp + 1, data FROM messages")
        crashed = shutil.copytree(path, tmp_path / "crashed")
    before = contents(crashed)
    assert len(read(crashed)[0]) == 6
    assert contents(crashed) == before


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3", "ROS1"])
def test_an_empty_bag_is_refused(recorder, tmp_path, storage):
    path = recorder.write(tmp_path / ("a.bag" if storage == "ROS1" else "a"), [], storage)
    with pytest.raises(InputError, match="holds no messages"):
        Bag(path)


@pytest.mark.parametrize("name", ["a.mcap", "a.db3", "a.bag", "a.mcap.zstd"])
def test_a_file_that_is_no_bag_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(np.random.default_rng(0).bytes(5000))
    with pytest.raises(InputError, match=f"{name} holds no messages; "):
        Bag(tmp_path / name)
