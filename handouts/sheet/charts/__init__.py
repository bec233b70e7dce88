"""The figures that a sheet makes of its own formulas and values."""

from .contours import Contours
from .network import Network
from .parts import OwnFigure
from .plot import Plot
from .scatter import Scatter

OWN_FIGURES: dict[str, type[OwnFigure]] = {
    "plot": Plot,
    "contours": Contours,
    "scatter": Scatter,
    "network": Network,
}
