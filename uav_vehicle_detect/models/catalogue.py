"""The models by name."""

from uav_vehicle_detect.models.amsrdet import config as amsrdet
from uav_vehicle_detect.models.danet import config as danet

Config = danet.DANetConfig | amsrdet.AMSRDetConfig

CONFIGS: dict[str, Config] = {**danet.CONFIGS, **amsrdet.CONFIGS}
FAMILIES = {config.FAMILY: type(config) for config in CONFIGS.values()}
# What `auto` stands for, without and with a thermal frame.
VISIBLE_MODEL = "danet-n"
THERMAL_MODEL = "amsrdet-n"
