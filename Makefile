PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet
# The prefix of a sourced ROS 2, or nothing. A ROS 2 that set-up put in .venv does not count.
SOURCED_ROS := $(filter-out $(CURDIR)/.venv/%,\
	$(wildcard $(addsuffix /share/rclpy,$(subst :, ,$(AMENT_PREFIX_PATH)))))
HAS_GPU := $(wildcard /dev/nvidia0 /dev/nvgpu /dev/nvhost-gpu /dev/dxg)

.PHONY: setup test demo lint

setup: .venv/.project .venv/.ros

# The pytest plugins of a sourced ROS 2 do not load under a current pytest.
test: setup
	PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(BIN)/pytest

demo: setup
	$(BIN)/uav-detect demo

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Beside a sourced ROS 2, the environment uses the platform's own torch, NumPy and OpenCV.
$(BIN)/python:
	$(PYTHON) -m venv $(if $(SOURCED_ROS),--system-site-packages) .venv

.venv/.project: setup.py package.xml | $(BIN)/python
	$(PIP_INSTALL) 'pip>=23'
	$(if $(HAS_GPU),,$(BIN)/python -m pip show --quiet torch 2>/dev/null || $(PIP_INSTALL) torch==2.13.0)
	$(PIP_INSTALL) --editable '.[train,evaluate,export,dev]'
	touch $@

.venv/.ros: scripts/ros-jazzy.txt $(wildcard uav_vehicle_detect/messages/*definitions.py) | .venv/.project
ifeq ($(SOURCED_ROS),)
	$(BIN)/python scripts/install_ros.py
	touch $@
else
	@$(BIN)/python -c 'import vision_msgs' || \
		{ echo "Run: sudo apt install ros-$(ROS_DISTRO)-vision-msgs" >&2; exit 1; }
endif
