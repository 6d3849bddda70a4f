from collections import Counter
from contextlib import suppress

import numpy as np
import pytest
from pymavlink import mavutil
from pymavlink.dialects.v20 import common as mavlink
from pytest import approx

from uav_vehicle_detect.cameras.rig import Rig
from uav_vehicle_detect.px4.boot_clock import BootClock
from uav_vehicle_detect.px4.link import Link
from uav_vehicle_detect.px4.mavlink_poses import MavlinkPoses
from uav_vehicle_detect.px4.settings import NodeSettings
from uav_vehicle_detect.tracking.aircraft import Aircraft
from uav_vehicle_detect.tracking.samples import Fix, Pose
from uav_vehicle_detect.tracking.withheld import WithheldError


def sent(kind, *fields, component=1):
    message = getattr(mavlink, f"MAVLink_{kind}_message")(*fields)
    codec = mavlink.MAVLink(None, 1, component)
    return codec.decode(bytearray(message.pack(codec)))


def odometry(boot_s, resets=0):
    unknown = [np.nan] * 21
    pose = round(boot_s * 1e6), 1, 12, 0, 0, -50, (1, 0, 0, 0)
    return sent("odometry", *pose, *[0] * 6, unknown, unknown, resets)


def test_the_clock_follows_the_quickest_message_drift_and_a_reboot():
    clock, rng = BootClock(), np.random.default_rng(0)
    for boot_s in np.arange(0, 600, 0.05):
        clock.hear(boot_s, 1000 + boot_s * 1.00005 + 0.002 + rng.exponential(0.03))
    assert clock.local_s(600) == approx(1600.032, abs=0.002)
    clock.hear(3, 1700)
    assert (clock.local_s(4), clock.reboots) == (1701, 1)


def test_a_position_gets_the_attitude_of_its_own_moment():
    poses = MavlinkPoses()
    assert not poses.read(sent("attitude", 1000, 0, 0, -0.1, 0, 0, 0), 51.0)
    assert not poses.read(sent("local_position_ned", 1100, 10, 20, -30, 0, 0, 0), 51.3)
    (pose,) = poses.read(sent("attitude", 1400, 0, 0, 0.3, 0, 0, 0), 51.5)
    assert (pose.time_s, pose.position.tolist()) == (approx(51.1), [20, 10, 30])
    assert pose.attitude.apply((1, 0, 0)) == approx((0, 1, 0), abs=1e-6)


def test_odometry_comes_first_and_tells_of_resets_and_reboots():
    poses = MavlinkPoses()
    found = [poses.read(each, 9)[0] for each in (odometry(5), odometry(6, 1), odometry(1, 1))]
    assert len({pose.resets for pose in found}) == 3
    assert not poses.read(sent("local_position_ned", 1000, 0, 0, 0, 0, 0, 0), 9)
    assert not poses.read(sent("attitude", 1000, 0, 0, 0, 0, 0, 0), 9)


def test_a_position_without_a_gps_fix_or_from_a_payload_is_no_fix():
    poses, place = MavlinkPoses(), (1000, 470000000, 80000000, 500000, 0, 0, 0, 0, 0)
    assert poses.read(sent("global_position_int", *place), 9) == [
        Fix(9, 47, 8, 500, "mean_sea_level")
    ]
    assert not poses.read(sent("global_position_int", *place, component=100), 9)
    poses.read(sent("gps_raw_int", 0, 1, *[0] * 8), 9)
    assert not poses.read(sent("global_position_int", *place), 9)


@pytest.mark.parametrize(
    ("centimetres", "facing", "metres"), [(4200, 25, [42]), (10000, 25, []), (4200, 0, [])]
)
def test_only_a_downward_echo_is_a_height(centimetres, facing, metres):
    message = sent("distance_sensor", 0, 20, 10000, centimetres, 0, 0, facing, 0)
    assert [each.distance_m for each in MavlinkPoses().read(message, 9)] == metres


def test_a_real_flight_replays_whole_over_udp(shared_data, autopilot):
    """It holds corrupt fragments, a ground station's messages, a reboot and time without a fix."""
    settings = NodeSettings(mavlink_url=autopilot.url, mount="nadir")
    link, poses, counts, origins = Link(settings), MavlinkPoses(), Counter(), []
    aircraft = Aircraft(settings, settings.mount_in(Rig()))
    link.receive(0)
    link.send(mavlink.MAVLink_heartbeat_message(18, 8, 0, 0, 4, 3))
    while not autopilot.peer:
        autopilot.listen()
    logged = Counter()
    log = mavutil.mavlogfile(str(shared_data / "mavlink" / "flight.tlog"))
    for entry in iter(log.recv_msg, None):
        autopilot.write(entry.get_msgbuf())
        now_s = entry._timestamp
        logged[entry.get_type()] += 1
        for sample in (s for each in link.receive(now_s) for s in poses.read(each, now_s)):
            aircraft.add(sample, now_s)
            counts[type(sample)] += 1
            if isinstance(sample, Pose) and counts[Pose] % 5 == 0:
                with suppress(WithheldError):
                    pose = aircraft.viewpoint(sample.time_s - 0.1, now_s).pose
                    origins.append(aircraft.anchor(pose).geodetic(np.zeros((1, 3)))[0])
    log.close()
    link.close()
    # Every pose and fix must agree on where the local frame's origin is.
    spread_m = np.abs(origins - np.median(origins, axis=0)) * (111e3, 91e3, 1)
    print(f"95% of {len(origins)} origins are within {np.percentile(spread_m, 95, axis=0)} m")
    assert (
        counts[Pose] == logged["LOCAL_POSITION_NED"] and counts[Fix] > 2600 and len(origins) > 200
    )
    assert np.median(origins, axis=0)[:2] == approx((-35.3623, 149.1657), abs=1e-4)
    assert np.percentile(spread_m[:, :2], 95) < 1
