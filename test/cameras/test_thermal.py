import cv2
import numpy as np
import pytest

from uav_vehicle_detect.cameras.thermal import ThermalScaler, stretch_thermal
from uav_vehicle_detect.errors import InputError


@pytest.fixture(scope="module")
def grey(drawn_pair):
    return drawn_pair()[1]


@pytest.fixture
def counts(grey):
    return 29_000 + 3 * grey.astype(np.uint16)


def difference(a, b):
    return np.abs(a.astype(int) - b)


def with_vehicle(frame, counts):
    frame = frame.copy()
    frame[100:120, 100:140] = counts
    return frame


@pytest.mark.parametrize(
    "convert",
    [
        lambda counts: counts + 20_000,
        lambda counts: (counts.astype(int) - 40_000).astype(np.int16),
        lambda counts: counts.astype(">u2"),
        lambda counts: counts.astype(np.int64)[..., None],
        lambda counts: np.dstack([counts] * 4),
        lambda counts: (counts / 100).astype(np.float32),
        lambda counts: counts / 100 - 273.15,
        lambda counts: ((counts - 29_000) // 3).astype(np.uint8),
    ],
)
def test_one_scene_gives_one_picture_in_any_unit(counts, convert):
    picture = stretch_thermal(convert(counts))
    assert (picture.dtype, picture.min(), picture.max()) == (np.uint8, 0, 255)
    assert difference(picture, stretch_thermal(counts)).max() <= 1


def test_black_hot_comes_out_white_hot(counts):
    picture = stretch_thermal(60_000 - counts, black_hot=True)
    assert difference(picture, stretch_thermal(counts)).max() <= 2


def test_a_fire_and_dead_pixels_leave_the_rest_alone(counts):
    damaged = counts.copy()
    damaged[200:260, 200:260] = 60_000
    chance = np.random.default_rng(0).random(counts.shape)
    damaged[chance < 0.002], damaged[chance > 0.998], damaged[:, 60] = 27_000, 31_000, 32_000
    picture = stretch_thermal(damaged)
    assert difference(picture, stretch_thermal(counts))[damaged == counts].max() <= 3
    assert np.median(picture[200:260, 200:260]) == 255


def test_a_warm_vehicle_on_cool_ground_keeps_its_detail_and_so_does_the_ground(grey):
    frame = with_vehicle(29_000 + grey.astype(np.uint16), np.linspace(30_200, 31_000, 40))
    picture = stretch_thermal(frame)
    assert len(np.unique(picture[110, 100:140])) > 30
    assert np.ptp(picture[200:]) > 100


@pytest.mark.parametrize(
    ("level", "noise", "dtype"), [(29_000, 4, "u2"), (15, 0.04, "f4"), (40, 1, "u1"), (0, 0, "u2")]
)
def test_a_flat_scene_stays_flat_grey(level, noise, dtype):
    picture = stretch_thermal(np.random.default_rng(0).normal(level, noise, (99, 99)).astype(dtype))
    assert picture.std() < 6
    assert abs(picture.mean() - 128) < 12


def test_invalid_pixels_do_not_spread(counts):
    frame = counts / 100
    frame[:50], frame[60, :4] = np.nan, (np.inf, 1e30, -np.inf, -1e30)
    picture = stretch_thermal(frame)
    assert picture[60, :4].tolist() == [255, 255, 0, 0]
    assert difference(picture, stretch_thermal(counts))[70:].max() <= 3


def test_grey_with_a_coloured_overlay_in_a_jpeg_is_grey(grey):
    frame = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    frame[:30, :200] = (0, 200, 0)
    picture = stretch_thermal(cv2.imdecode(cv2.imencode(".jpg", frame)[1], cv2.IMREAD_COLOR))
    assert difference(picture, stretch_thermal(grey))[40:].mean() < 3


@pytest.mark.parametrize("palette", [cv2.COLORMAP_INFERNO, cv2.COLORMAP_JET, cv2.COLORMAP_HOT])
def test_a_palette_is_refused(grey, palette):
    with pytest.raises(InputError, match="false-colour palette"):
        stretch_thermal(cv2.applyColorMap(grey, palette))


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (None, "NoneType"),
        (np.zeros((4, 4), bool), "bool"),
        (np.zeros((4, 4, 2)), "channels"),
        (np.zeros((0, 4)), "pixels"),
        (np.full((4, 4), np.nan), "NaN"),
    ],
)
def test_a_bad_frame_is_refused_by_cause(frame, cause):
    with pytest.raises(InputError, match=cause):
        stretch_thermal(frame)


@pytest.mark.parametrize("shape", [(1, 1), (2, 5), (3, 3, 3), (1, 40_000)])
def test_a_tiny_or_thin_frame_keeps_its_shape(shape):
    assert stretch_thermal(np.ones(shape, np.uint16)).shape == shape[:2]


@pytest.mark.parametrize("rate_hz", [9, 60])
def test_a_stream_eases_into_a_new_range_at_any_rate(counts, rate_hz):
    scaler, later = ThermalScaler(), with_vehicle(counts, 30_300)
    before = scaler(counts, 0.0)[200:].mean()
    change = stretch_thermal(later)[200:].mean() - before
    means = [scaler(later, step / rate_hz)[200:].mean() for step in range(1, 3 * rate_hz)]
    progress = (np.array(means) - before) / change
    assert change < -30
    assert progress[0] < 0.3 < 0.7 < progress[rate_hz - 1] < 0.95 < progress[-1]


@pytest.mark.parametrize(
    ("change", "time_s"),
    [
        (lambda frame: frame + 400, 1.03),
        (lambda frame: (frame - 29_000) * 2 + 28_640, 1.03),
        (lambda frame: frame[:400], 1.03),
        (lambda frame: frame.astype(np.float32), 1.03),
        (lambda frame: frame, 0.5),
        (lambda frame: frame, 1.0),
    ],
    ids=["offset", "gain", "size", "depth", "time goes back", "time stands still"],
)
def test_a_stream_starts_afresh_after_a_break(counts, change, time_s):
    scaler, frame = ThermalScaler(), change(with_vehicle(counts, 30_300))
    scaler(counts, 1.0)
    assert np.array_equal(scaler(frame, time_s), stretch_thermal(frame))


def test_reset_forgets_the_range(counts):
    scaler = ThermalScaler()
    scaler(with_vehicle(counts, 30_300), 0.0)
    scaler.reset()
    assert np.array_equal(scaler(counts, 0.03), stretch_thermal(counts))
