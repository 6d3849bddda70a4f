import pytest
import torch


@pytest.fixture(autouse=True)
def seeded_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


@pytest.fixture
def scrambled():
    """Many layers start at zero, where a wrong equation would go unnoticed."""

    def scramble(module, spread=0.3):
        for parameter in module.parameters():
            parameter.add_(spread * torch.randn_like(parameter))
        for name, buffer in module.named_buffers():
            if name.endswith(("running_mean", "running_var")):
                buffer.uniform_(0.5, 1.5)
        return module.eval()

    return scramble
