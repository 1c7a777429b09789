"""Prunes and ranks the configs of Triton kernels, with no GPU."""

from tcosim.triton._prune import prune_configs_by
from tcosim.triton._rank import rank
from tcosim.triton._ranking import Unjudged

__all__ = ["Unjudged", "prune_configs_by", "rank"]
