import sys
from pathlib import Path

import pytest

from uav_vehicle_detect.cli.main import main
from uav_vehicle_detect.simulation.dataset import write_dataset
from uav_vehicle_detect.simulation.flight import Flight

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip(f"the real data is not at {SHARED_DATA}")
    return SHARED_DATA


@pytest.fixture(scope="session")
def scene():
    """A simulated daytime frame that no training run has seen."""
    return Flight(0).frame(4.0)


@pytest.fixture(scope="session")
def small_pairs(tmp_path_factory):
    """A labelled set of four simulated pairs, half of them at night."""
    folder = tmp_path_factory.mktemp("pairs")
    return write_dataset(folder, flights=2, frames_per_flight=2, first_seed=2).parent


@pytest.fixture
def uav_detect(monkeypatch, capsys):
    """Runs the command in this process, and returns its exit code and all that it printed."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["uav-detect", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        code, printed = stopped.value.code, "".join(capsys.readouterr())
        return (1, printed + code) if isinstance(code, str) else (code or 0, printed)

    return run
