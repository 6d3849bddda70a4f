import cv2
import numpy as np
import pytest

from uav_vehicle_detect.cameras.encodings import decode_compressed, decode_raw
from uav_vehicle_detect.errors import InputError

HEIGHT, WIDTH = 12, 16
BLUE, GREEN, RED = 40, 120, 200
ORANGE = np.full((HEIGHT, WIDTH, 3), (BLUE, GREEN, RED), np.uint8)
Y, U, V = 132, 81, 169  # The same orange in BT.601.


def noise(dtype, channels=1):
    values = np.random.default_rng(0).uniform(
        0, 127 if dtype == "u1" else 30000, (HEIGHT, WIDTH, 4)
    )
    return values[..., :channels].astype(dtype).squeeze()


def decode(array, encoding, padding=0, big_endian=False):
    rows = array.astype(array.dtype.newbyteorder(">" if big_endian else "<"), order="C")
    rows = np.pad(rows.reshape(len(rows), -1).view(np.uint8), ((0, 0), (0, padding)), "maximum")
    return decode_raw(rows.tobytes(), encoding, WIDTH, HEIGHT, rows.shape[1], big_endian)


def mosaic(pattern, dtype):
    tile = np.array([{"r": RED, "g": GREEN, "b": BLUE}[colour] for colour in pattern], dtype)
    return np.tile(tile.reshape(2, 2), (HEIGHT // 2, WIDTH // 2))


@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("padding", [0, 3, 64])
@pytest.mark.parametrize(
    ("encoding", "dtype", "channels"),
    [
        ("mono8", "u1", 1),
        ("8UC1", "u1", 1),
        ("bgr8", "u1", 3),
        ("8UC3", "u1", 3),
        ("bgra8", "u1", 4),
        ("bgr16", "u2", 3),
        ("mono16", "u2", 1),
        ("16UC1", "u2", 1),
        ("16SC1", "i2", 1),
        ("32FC1", "f4", 1),
    ],
)
def test_values_and_depth_are_kept(encoding, dtype, channels, padding, big_endian):
    original = noise(dtype, channels) * (-1 if dtype in ("i2", "f4") else 1)
    image = decode(original, encoding, padding, big_endian)
    assert image.dtype == original.dtype
    assert image.flags.aligned
    np.testing.assert_array_equal(image, original)


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize(
    ("encoding", "dtype", "channels"),
    [("rgb8", "u1", 3), ("rgba8", "u1", 4), ("rgb16", "u2", 3), ("rgba16", "u2", 4)],
)
def test_red_first_becomes_blue_first(encoding, dtype, channels, padding):
    original = noise(dtype, channels)
    np.testing.assert_array_equal(decode(original, encoding, padding), original[..., 2::-1])


@pytest.mark.parametrize("padding", [0, 6])
@pytest.mark.parametrize(("bits", "dtype"), [(8, "u1"), (16, "u2")])
@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_a_bayer_pattern_is_read_by_its_ros_name(pattern, bits, dtype, padding):
    image = decode(mosaic(pattern, dtype), f"bayer_{pattern}{bits}", padding)
    np.testing.assert_array_equal(image, ORANGE)


@pytest.mark.parametrize("padding", [0, 7])
@pytest.mark.parametrize(
    ("encoding", "pair"),
    [
        ("yuv422", (U, Y, V, Y)),
        ("uyvy", (U, Y, V, Y)),
        ("yuv422_yuy2", (Y, U, Y, V)),
        ("yuyv", (Y, U, Y, V)),
    ],
)
def test_packed_yuv_keeps_its_colour(encoding, pair, padding):
    packed = np.tile(np.uint8(pair), (HEIGHT, WIDTH // 2))
    np.testing.assert_allclose(decode(packed, encoding, padding).astype(int), ORANGE, atol=3)


@pytest.mark.parametrize("padding", [0, 16])
@pytest.mark.parametrize(("encoding", "chroma"), [("nv12", (U, V)), ("nv21", (V, U))])
def test_planar_yuv_keeps_its_colour(encoding, chroma, padding):
    luma = np.full((HEIGHT, WIDTH), Y, np.uint8)
    planes = np.vstack([luma, np.tile(np.uint8(chroma), (HEIGHT // 2, WIDTH // 2))])
    np.testing.assert_allclose(decode(planes, encoding, padding).astype(int), ORANGE, atol=3)


def test_padded_bgr_is_not_copied():
    buffer = np.zeros(HEIGHT * 64, np.uint8)
    assert np.shares_memory(decode_raw(buffer, "bgr8", WIDTH, HEIGHT, 64), buffer)


@pytest.mark.parametrize(
    ("size", "encoding", "width", "height", "step", "cause"),
    [
        (575, "bgr8", 16, 12, 48, "needs 576 bytes, not 575"),
        (2304, "bgr8", 16, 12, 48, "needs 576 bytes, not 2304"),
        (192, "bgr8", 16, 12, 16, "step of at least 48"),
        (192, "nv12", 16, 12, 16, "needs 288 bytes"),
        (16, "mono8", 2**32 - 1, 2**32 - 1, 2**32 - 1, "not 16"),
        (0, "mono8", 0, 0, 0, "too small"),
        (360, "yuyv", 15, 12, 30, "odd side"),
        (256, "nv12", 16, 11, 16, "odd side"),
        (576, "h264", 16, 12, 48, "unknown encoding 'h264'"),
    ],
)
def test_a_message_whose_sizes_lie_is_refused(size, encoding, width, height, step, cause):
    with pytest.raises(InputError, match=cause):
        decode_raw(bytes(size), encoding, width, height, step)


@pytest.mark.parametrize("label", ["jpeg", "jpg", "png", "", "rgb8; jpeg compressed bgr8"])
def test_a_jpeg_keeps_its_colour_whatever_its_label(label):
    image = decode_compressed(cv2.imencode(".jpg", ORANGE)[1], label)
    np.testing.assert_allclose(image.astype(int), ORANGE, atol=3)


def test_a_picture_stored_red_first_is_turned_round():
    png = cv2.imencode(".png", ORANGE[..., ::-1].copy())[1]
    np.testing.assert_array_equal(decode_compressed(png, "rgb8; png compressed rgb8"), ORANGE)


def test_a_16_bit_png_keeps_its_depth():
    png = cv2.imencode(".png", noise("u2"))[1]
    np.testing.assert_array_equal(decode_compressed(png, "mono16; png compressed"), noise("u2"))


def test_a_compressed_bayer_mosaic_gets_its_colour():
    png = cv2.imencode(".png", mosaic("grbg", "u1"))[1]
    np.testing.assert_array_equal(decode_compressed(png, "bayer_grbg8; png compressed "), ORANGE)


def test_a_jpeg_padded_by_its_driver_is_whole():
    padded = cv2.imencode(".jpg", ORANGE)[1].tobytes() + bytes(100)
    assert decode_compressed(padded, "jpeg").shape == ORANGE.shape


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\x00\x00\x00\x01 a video packet", "not JPEG, PNG"),
        (cv2.imencode(".jpg", noise("u1", 3))[1].tobytes()[:-20], "cut short"),
        (cv2.imencode(".png", noise("u1", 3))[1].tobytes()[:-200], "damaged"),
    ],
    ids=["empty", "video", "jpeg", "png"],
)
def test_a_damaged_compressed_frame_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        decode_compressed(data, "jpeg")
