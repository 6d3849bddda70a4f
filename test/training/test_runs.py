import csv
import dataclasses
import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.models.catalogue import CONFIGS
from uav_vehicle_detect.models.networks import build_network
from uav_vehicle_detect.models.weights import load_weights
from uav_vehicle_detect.training import trainer as trainer_module
from uav_vehicle_detect.training.hardware import Hardware
from uav_vehicle_detect.training.optimisers import Muon
from uav_vehicle_detect.training.plan import Plan
from uav_vehicle_detect.training.recipes import FAST, RECIPES
from uav_vehicle_detect.training.start import warm_start
from uav_vehicle_detect.training.trainer import Trainer

CPU = Hardware(torch.device("cpu"), torch.float32, rank=0, processes=1, local_processes=1)
SMALL = {"epochs": 3, "batch": 2, "input_size": 128}


class Killed(Exception):
    pass


@pytest.fixture(autouse=True)
def quick_calibration(monkeypatch):
    monkeypatch.setattr(trainer_module, "CALIBRATION_FRAMES", 2)


def small_plan(data, model="danet-n", recipe=FAST, **changes):
    recipe = dataclasses.replace(recipe, crop=64, **SMALL)
    return Plan(model, CONFIGS[model], recipe, (str(data),), pretrained=False, **changes)


def finish(plan, output):
    return load_weights(Trainer(plan, output, CPU).run(lambda *_: None))


@pytest.mark.parametrize("model", ["danet-n", "amsrdet-n"])
def test_a_killed_run_resumes_to_the_same_weights(model, small_pairs, tmp_path):
    def kill(position, _):
        if position.steps == 4:
            raise Killed

    plan = small_plan(small_pairs, model)
    with pytest.raises(Killed):
        Trainer(plan, tmp_path / "killed", CPU).run(kill)
    assert Trainer(plan, tmp_path / "killed", CPU).position.steps == 3
    np.testing.assert_equal(
        finish(plan, tmp_path / "killed").tensors, finish(plan, tmp_path / "whole").tensors
    )


def test_a_finished_run_writes_its_lost_weights_again(small_pairs, tmp_path):
    first = finish(small_plan(small_pairs), tmp_path)
    first.path.unlink()
    np.testing.assert_equal(finish(small_plan(small_pairs), tmp_path).tensors, first.tensors)


def test_another_run_or_other_weights_are_never_overwritten(small_pairs, tmp_path):
    finish(small_plan(small_pairs), tmp_path)
    with pytest.raises(InputError, match="differs in seed"):
        Trainer(small_plan(small_pairs, seed=1), tmp_path, CPU)
    (tmp_path / "checkpoint.safetensors").unlink()
    with pytest.raises(InputError, match="would be overwritten"):
        Trainer(small_plan(small_pairs), tmp_path, CPU)


@pytest.mark.parametrize("model", ["danet-n", "amsrdet-n"])
def test_the_papers_recipes_run(model, small_pairs, tmp_path):
    recipe = RECIPES[CONFIGS[model].FAMILY]["paper"]
    (run,) = finish(small_plan(small_pairs, model, recipe), tmp_path).description.training
    assert (run["steps"], run["recipe"]["optimiser"]) == (6, recipe.optimiser)


def test_a_warm_start_matches_classes_by_name():
    shipped, network = load_weights("danet-n"), build_network(CONFIGS["danet-n"], 3)
    warm_start(network, ("bus", "tractor", "car"), shipped)
    rows = network.head.classifier.weight.detach().numpy()
    np.testing.assert_equal(rows[[0, 2]], shipped.tensors["head.classifier.weight"][[3, 0]])


def test_amsrdet_starts_both_streams_from_danet():
    shipped, network = load_weights("danet-n"), build_network(CONFIGS["amsrdet-n"], 4)
    warm_start(network, shipped.description.classes, shipped)
    for stream in (network.visible, network.thermal):
        learnt = shipped.tensors["body.lateral8.conv.weight"]
        np.testing.assert_equal(stream.lateral8.conv.weight.detach().numpy(), learnt)


def test_danet_starts_from_amsrdets_visible_stream():
    shipped, network = load_weights("amsrdet-n"), build_network(CONFIGS["danet-n"], 4)
    warm_start(network, shipped.description.classes, shipped)
    learnt = shipped.tensors["visible.trunk.stem.conv.weight"]
    np.testing.assert_equal(network.body.trunk.stem.conv.weight.detach().numpy(), learnt)


def test_an_overflow_in_f16_reaches_no_weight(small_pairs, tmp_path):
    half = dataclasses.replace(CPU, dtype=torch.float16)
    trainer = Trainer(small_plan(small_pairs), tmp_path, half)
    learner, network = trainer.learner, trainer.learner.network
    learner.scaler = torch.GradScaler("cpu", init_scale=1.0)
    network.body.output8.conv.weight.register_hook(lambda gradient: gradient * torch.nan)
    learner.step(trainer.crops()[0], 1e-3, 0)
    assert learner.scaler.get_scale() == 0.5
    assert all(weight.isfinite().all() for weight in network.parameters())


def test_muon_follows_gradients_too_small_for_f16():
    weight = torch.zeros(16, 16)
    weight.grad = 1e-7 * torch.eye(16)
    Muon([weight], 1.0, 0.0, torch.float16).step()
    assert (weight.diagonal() < -0.4).all()


@pytest.mark.parametrize("fault", ["image", "classes"])
def test_a_set_that_cannot_be_scored_stops_the_run_at_once(
    uav_detect, small_pairs, tmp_path, fault
):
    val = shutil.copytree(small_pairs, tmp_path / "unscorable")
    names = "[a, b, c, d, e]" if fault == "classes" else "[car, van, truck, bus]"
    (val / "data.yaml").write_text(f"val: visible/images\nnames: {names}\n")
    if fault == "image":
        next(path for path in (val / "visible/images").rglob("*.*")).write_bytes(b"")
    options = "--val", val, "--no-pretrained", "--epochs", 1, "--batch", 2, "--input-size", 64
    code, printed = uav_detect("train", small_pairs, *options, "--output", tmp_path / "run")
    assert (code, "unscorable" in printed, list(tmp_path.glob("run/*"))) == (1, True, [])


def test_a_time_budget_ends_a_run_that_leaves_out_a_class_with_no_example(
    uav_detect, small_pairs, tmp_path
):
    (tmp_path / "data.yaml").write_text(
        f"train: {small_pairs}/visible/images\nnames: [car, van, truck, bus, tram]\n"
    )
    code, printed = uav_detect(
        *("train", tmp_path / "data.yaml", "--output", tmp_path / "run", "--weights", "danet-n"),
        *("--minutes", 0.02, "--batch", 2, "--input-size", 128, "--hold-out", "^0*3"),
    )
    assert code == 0, printed
    assert "no example: tram" in printed
    description = load_weights(tmp_path / "run/weights.safetensors").description
    assert description.classes == ("car", "van", "truck", "bus")
    assert description.training[-1]["data"][0]["images"] == 2
    *_, last = csv.DictReader((tmp_path / "run/curves.csv").read_text().splitlines())
    assert float(last["minutes"]) >= 0.02
    assert 0 <= float(last["val_ap50"]) <= 1
    assert (tmp_path / "run/curves.png").stat().st_size > 0


def test_two_gloo_processes_train_one_model(small_pairs, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    torchrun = f"-m torch.distributed.run --nproc-per-node 2 --master-port {port}"
    train = "-m uav_vehicle_detect.cli.main train --device cpu --weights amsrdet-n"
    small = "--epochs 3 --batch 4 --input-size 128"
    subprocess.run(
        [sys.executable, *f"{torchrun} {train} {small}".split(), small_pairs, "--output", tmp_path],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"},
        check=True,
    )
    run = load_weights(tmp_path / "weights.safetensors").description.training[-1]
    assert (run["hardware"][:7], run["steps"], run["views"]) == ("2 x cpu", 3, 12)
