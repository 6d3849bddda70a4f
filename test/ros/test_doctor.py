import subprocess
import sys

from uav_vehicle_detect.ros.demo.private_graph import private_node


class Bench:
    """Enough of a probe for the drivers."""

    def __init__(self, node):
        self.node = node


def run_doctor(node, *options):
    command = [sys.executable, "-m", "uav_vehicle_detect.cli.main", "doctor", "--model", "danet-n"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as doctor:
        while doctor.poll() is None:
            node.executor.spin_once(0.01)
        return doctor.returncode, doctor.stdout.read()


def test_it_finds_two_live_cameras_and_names_them_for_a_wrong_topic(start_drivers):
    with private_node("drivers") as node:
        start_drivers(Bench(node))
        visible, thermal = (
            f"{node.get_namespace()}/{name}/image_raw" for name in ("visible", "thermal")
        )
        code, printed = run_doctor(node, "--visible-topic", visible, "--thermal-topic", thermal)
        assert code == 0, printed
        assert "OK    Camera, thermal: 320x256 at" in printed
        assert "OK    Pairing" in printed
        assert "WARN  Pose: none comes" in printed

        code, printed = run_doctor(node, "--visible-topic", "/typo", "--thermal-topic", thermal)
        (error,) = [line for line in printed.splitlines() if line.startswith("ERROR")]
        assert (code, "no frame on /typo" in error, visible in error) == (1, True, True)
