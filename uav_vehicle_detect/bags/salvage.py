"""The whole messages in a file that was cut off or damaged.

rosbags needs the index at a file's end, which a power loss never lets the recorder write. These
read from the front instead, and copy nothing.
"""

import bz2
import io
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any, BinaryIO

import apsw
import lz4.frame
import zstandard
from rosbags.rosbag1 import ReaderError
from rosbags.rosbag1.reader import Header, RecordType
from rosbags.rosbag2.metadata import parse_qos
from rosbags.rosbag2.storage_mcap import get_qos, read_bytes, read_string
from rosbags.typesys.msg import normalize_msgtype

from uav_vehicle_detect.bags.files import Warn
from uav_vehicle_detect.bags.types import Record, Topic

MCAP_MAGIC, ROS1_MAGIC = b"\x89MCAP0\r\n", b"#ROSBAG V2.0\n"
_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _DATA_END = 3, 4, 5, 6, 15
# Streaming decompressors give the first part of a chunk that has no end.
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "zstd": lambda: zstandard.ZstdDecompressor().decompressobj(),
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "bz2": bz2.BZ2Decompressor,
}


def scan_mcap(path: Path, warn: Warn) -> Iterator[Record]:
    schemas: dict[int, tuple[str, str]] = {}
    topics: dict[int, Topic] = {}
    with _opened(path, MCAP_MAGIC) as file:
        for kind, content in _mcap_records(file, warn):
            fields, key = io.BytesIO(content), int.from_bytes(content[:2], "little")
            fields.seek(2)
            if kind == _DATA_END:
                return
            if kind == _SCHEMA:
                name, _, definition = (read_string(fields) for _ in range(3))
                schemas[key] = name, definition
            elif kind == _CHANNEL:
                schema = schemas.get(int.from_bytes(fields.read(2), "little"), ("", ""))
                name, _ = read_string(fields), read_string(fields)
                topics[key] = Topic(name, *schema, get_qos(read_bytes(fields)))
            elif kind == _MESSAGE and key in topics:
                yield Record(topics[key], struct.unpack_from("<Q", content, 6)[0], content[22:])
    raise EOFError("it was cut off")


def _mcap_records(stream: BinaryIO, warn: Warn) -> Iterator[tuple[int, bytes]]:
    """Each whole record, with those inside chunks."""
    while len(start := stream.read(9)) == 9 and start[0]:  # A power loss can leave zeros.
        kind, length = struct.unpack("<BQ", start)
        content = _read_up_to(stream, length)
        if kind == _CHUNK:
            fields = io.BytesIO(content)
            size, checksum = struct.unpack("<16xQI", fields.read(28))
            codec = read_string(fields)
            records = _unpacked(codec, content[fields.tell() + 8 :])
            is_wrong = len(records) != size or checksum not in (0, zlib.crc32(records))
            if len(content) == length and is_wrong:
                warn("a damaged chunk was skipped")
            else:
                yield from _mcap_records(io.BytesIO(records), warn)
        elif len(content) == length:
            yield kind, content


def scan_ros1(path: Path, warn: Warn) -> Iterator[Record]:
    topics: dict[int, Topic] = {}
    with _opened(path, ROS1_MAGIC) as file:
        for header, content in _ros1_records(file):
            if header.get_uint8("op") == RecordType.CONNECTION:
                about = Header.read(io.BytesIO(struct.pack("<I", len(content)) + content))
                topics[header.get_uint32("conn")] = Topic(
                    header.get_string("topic"),
                    normalize_msgtype(about.get_string("type")),
                    about.get_string("message_definition"),
                )
            elif header.get_uint8("op") == RecordType.MSGDATA:
                yield Record(topics[header.get_uint32("conn")], header.get_time("time"), content)
    raise EOFError("it was cut off")


def _ros1_records(stream: BinaryIO) -> Iterator[tuple[Header, bytes]]:
    while True:
        try:
            header, (length,) = Header.read(stream), struct.unpack("<I", stream.read(4))
        except (ReaderError, struct.error):
            return
        if header.get_uint8("op") == RecordType.CHUNK:
            # The chunk that was being written still has a length of 0.
            packed = _read_up_to(stream, length or 2**32)
            yield from _ros1_records(
                io.BytesIO(_unpacked(header.get_string("compression"), packed))
            )
        elif len(content := _read_up_to(stream, length)) == length:
            yield header, content


def scan_sqlite(path: Path, warn: Warn) -> Iterator[Record]:
    flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
    with closing(apsw.Connection(f"{path.absolute().as_uri()}?immutable=1", flags)) as database:
        database.execute("PRAGMA writable_schema=ON")  # Or a file that is too short is refused.
        rows: Any = database.execute("SELECT * FROM topics")
        topics = {
            key: Topic(name, kind, qos=parse_qos(more[0]) if more else ())
            for key, name, kind, _, *more in rows
        }
        rows = database.execute("SELECT topic_id, timestamp, data FROM messages ORDER BY id")
        if is_torn := path.stat().st_size % database.pragma("page_size"):
            # SQLite fills a torn page with zeros, which may be the last message's end.
            rows = (row for row, _ in pairwise(takewhile(lambda row: row[0] is not None, rows)))
        for key, logged_ns, data in rows:
            yield Record(topics[key], logged_ns, data)
    if is_torn:
        raise EOFError("it was cut off")


SCANNERS = {"mcap": scan_mcap, "bag": scan_ros1, "db3": scan_sqlite}


def _opened(path: Path, magic: bytes) -> BinaryIO:
    file = path.open("rb")
    if file.read(len(magic)) != magic:
        file.close()
        raise ValueError("it does not begin as a bag does")
    return file


def _read_up_to(stream: BinaryIO, length: int) -> bytes:
    """A damaged length must not be allocated."""
    here, end = stream.tell(), stream.seek(0, io.SEEK_END)
    stream.seek(here)
    return stream.read(min(length, end - here))


def _unpacked(codec: str, packed: bytes) -> bytes:
    if codec in ("", "none"):
        return packed
    try:
        return _DECOMPRESSORS[codec]().decompress(packed)
    except (zstandard.ZstdError, RuntimeError, OSError):
        return b""
