import numpy as np

from uav_vehicle_detect.cameras.streams import Stream


def test_a_frame_that_differs_in_any_one_byte_is_not_a_repeat():
    stream, frame = Stream(), np.zeros(100_000, np.uint8)
    for now_s in range(3):
        stream.note(1, frame.copy(), now_s)
    assert stream.unchanged_s == 2
    frame[12_345] = 1
    stream.note(1, frame, 3)
    assert stream.unchanged_s == 0


def test_frames_of_other_lengths_are_not_repeats():
    stream = Stream()
    for now_s, data in enumerate([b"ab", b"", b"abc"]):
        stream.note(1, data, now_s)
        assert stream.unchanged_s == 0


def test_one_gap_does_not_change_the_period():
    stream = Stream()
    for now_s in (1, 2, 3, 30, 31):
        stream.note(now_s * 500_000_000, b"", now_s)
    assert (stream.arrival_period_s, stream.stamp_period_s) == (1, 0.5)
