"""What each family of networks is trained to lower."""

from torch import Tensor, nn

from uav_vehicle_detect.models.danet.network import DANet
from uav_vehicle_detect.models.networks import Network
from uav_vehicle_detect.training.batches import Batch
from uav_vehicle_detect.training.dense_loss import dense_loss
from uav_vehicle_detect.training.query_loss import query_loss
from uav_vehicle_detect.training.recipes import Recipe


class Objective(nn.Module):
    """Holds the network, so that DistributedDataParallel sees every use of its parameters."""

    def __init__(self, network: Network, recipe: Recipe) -> None:
        super().__init__()
        self.network, self.recipe = network, recipe

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        network, recipe = self.network, self.recipe
        if isinstance(network, DANet):
            return dense_loss(network, network.levels(**batch.inputs), batch, recipe.class_weight)
        selection, layers = network.decode(**batch.inputs)
        losses = dense_loss(network, [selection], batch, recipe.class_weight)
        queries = query_loss(layers, batch, focal=recipe.focal)
        return losses | {"query": recipe.query_weight * queries}
