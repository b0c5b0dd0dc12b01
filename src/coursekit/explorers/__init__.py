"""Interactive figures that need no kernel: every slider position is computed when they are made."""

from .bands import posteriors, tubes
from .boundary import boundaries
from .lift import lifted
from .threshold import thresholds

__all__ = ["boundaries", "lifted", "posteriors", "thresholds", "tubes"]
