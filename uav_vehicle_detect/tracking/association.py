"""Which detection continues which track. Only near neighbours are compared, to stay linear."""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import cKDTree

NEIGHBOURS = 4
LEAST_AGREEING = 3
MOST_VOTERS = 64


def neighbours(points: np.ndarray, others: np.ndarray, count: int = NEIGHBOURS) -> np.ndarray:
    """(N, count) indices of the others that are nearest to each point."""
    ranks = np.arange(min(count, len(others))) + 1
    return cKDTree(others, balanced_tree=False).query(points, ranks)[1]


def assign(candidates: np.ndarray, gains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and their candidates, each used once, whose gains have the greatest sum."""
    count, first_spare = len(candidates), candidates.max() + 1
    # Each row has a spare column that gains nothing. SciPy can loop on fractional weights.
    columns = np.column_stack([candidates, first_spare + np.arange(count)])
    weights = np.column_stack([np.ceil(gains * 1000), np.zeros(count)])
    allowed = weights > 0
    allowed[:, -1] = True
    row_starts = np.append(0, allowed.sum(axis=1).cumsum())
    costs = weights.max() + 1 - weights[allowed]
    rows, chosen = min_weight_full_bipartite_matching(
        csr_matrix((costs, columns[allowed], row_starts), (count, first_spare + count))
    )
    return rows[chosen < first_spare], chosen[chosen < first_spare]


def common_shift(old: np.ndarray, new: np.ndarray, tolerance: float) -> np.ndarray | None:
    """The offset that lays the most old points on new ones, if several agree on one."""
    voters = new[:: 1 + len(new) // MOST_VOTERS]
    offsets = (voters[:, None] - old[neighbours(voters, old, 2 * NEIGHBOURS)]).reshape(-1, 2)
    # Rows of parked cars fit at several offsets, so a tie goes to the shortest.
    offsets = offsets[np.argsort(np.hypot(*offsets.T))]
    votes = cKDTree(offsets).query_ball_point(offsets, tolerance, return_length=True)
    if votes.max() < max(LEAST_AGREEING, len(voters) / 4):
        return None
    return offsets[np.hypot(*(offsets - offsets[votes.argmax()]).T) <= tolerance].mean(axis=0)
