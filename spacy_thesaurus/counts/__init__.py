"""What each document contributes, and the store that sums it."""

from .contribution import Contribution, contribute
from .store import CountStore

__all__ = ["Contribution", "CountStore", "contribute"]
