"""Which files make up a bag."""

import re
import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import apsw
import yaml
import zstandard

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.storage import read_text

METADATA = "metadata.yaml"
_STORAGE_FILE = re.compile(r"[^.].*\.(mcap|db3|bag)(\.zstd|\.active)?", re.IGNORECASE)

Warn = Callable[[str], None]


def is_bag(path: Path) -> bool:
    """A data set's folder may hold a stray recording, and stays a data set."""
    if not path.is_dir():
        return path.name == METADATA or bool(storage_format(path))
    has_storage = any(map(storage_format, path.iterdir())) or (path / METADATA).exists()
    return has_storage and not (path / "data.yaml").exists()


def storage_format(path: Path) -> str:
    """mcap, db3, bag, or nothing."""
    match = _STORAGE_FILE.fullmatch(path.name)
    return match[1].lower() if match else ""


def storage_files(path: Path, warn: Warn) -> tuple[list[Path], int | None]:
    """The files in recording order, and how many messages the metadata promises."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if storage_format(path) and not path.is_dir():
        return [path], None
    folder = path if path.is_dir() else path.parent
    # A recorder that dies while compressing leaves both forms, and the plain one is whole.
    found = {
        file.name.removesuffix(".zstd"): file
        for file in sorted(filter(storage_format, folder.iterdir()), reverse=True)
    }
    try:
        metadata = yaml.safe_load(read_text(folder / METADATA))["rosbag2_bagfile_information"]
        names = [Path(name).name.removesuffix(".zstd") for name in metadata["relative_file_paths"]]
        promised = int(metadata["message_count"])
    except (ValueError, KeyError, TypeError, yaml.YAMLError):
        names, promised = sorted(found, key=_numbers_by_value), None
        if any(storage_format(file) != "bag" for file in found.values()):
            warn(f"{METADATA} is missing or unreadable, so every file in the folder was read")
    for name in names:
        if name not in found:
            warn(f"{name} is listed in {METADATA}, but is missing")
    return [found[name] for name in names if name in found], promised


def readable_form(path: Path, scratch: Path, warn: Warn) -> Path:
    """The file itself, or a copy in `scratch` where reading it takes writing."""
    copy, log = scratch / path.name.removesuffix(".zstd"), Path(f"{path}-wal")
    if path.suffix == ".zstd":
        with path.open("rb") as packed, copy.open("wb") as unpacked:
            try:
                zstandard.ZstdDecompressor().copy_stream(packed, unpacked)
            except zstandard.ZstdError as error:
                warn(f"{path.name} could be unpacked only in part: {error}")
    elif log.exists() and log.stat().st_size:
        # The newest messages are still in SQLite's log, which a read-only reader passes over.
        shutil.copyfile(path, copy)
        shutil.copyfile(log, f"{copy}-wal")
        try:
            with closing(apsw.Connection(str(copy))) as database:
                database.execute("PRAGMA wal_checkpoint").fetchall()
        except apsw.Error as error:
            warn(f"the messages in {log.name} are lost: {error}")
    else:
        return path
    return copy


def _numbers_by_value(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
