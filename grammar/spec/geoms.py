"""The geoms, and what each takes."""

from dataclasses import dataclass

from ..figure import Geom


@dataclass(frozen=True)
class GeomRule:
    about: str
    needs: tuple[str, ...]
    """Each entry is one way to place the geom."""
    looks: str
    """The other aesthetics that it may map."""
    options: str = ""
    """What else may be set on it."""
    positions: tuple[str, ...] = ()
    """The ways, besides `identity`, in which its marks may be moved."""

    @property
    def places(self) -> list[str]:
        return list(dict.fromkeys(" ".join(self.needs).split()))

    @property
    def aesthetics(self) -> list[str]:
        return [*self.places, *self.looks.split()]


_STROKE = "color linetype alpha group"
_AREA = "fill color alpha group"
_WIDE = "linewidth"
_RANGE = ("x ymin ymax", "y xmin xmax")
_BOX = ("x ymin lower middle upper ymax", "y xmin xlower xmiddle xupper xmax")
_DODGE, _STACK = ("dodge",), ("stack", "fill")
GEOMS: dict[Geom, GeomRule] = {
    "point": GeomRule("A dot for each row.", ("x y",), "color size shape alpha group", "width", _DODGE),
    "line": GeomRule("Joins the rows in order of x.", ("x y",), _STROKE, f"{_WIDE} width", _DODGE),
    "path": GeomRule("Joins the rows in the order that the stat gives them.", ("x y",), _STROKE, _WIDE),
    "step": GeomRule("Joins the rows in order of x, by stairs.", ("x y",), _STROKE, f"{_WIDE} direction"),
    "area": GeomRule("Fills from zero up to y.", ("x y",), "fill alpha group", "", _STACK),
    "ribbon": GeomRule("Fills between ymin and ymax.", ("x ymin ymax",), "fill alpha group"),
    "col": GeomRule("A bar from zero for each row.", ("x y",), _AREA, f"{_WIDE} width", _DODGE + _STACK),
    "rect": GeomRule("A rectangle for each row.", ("xmin xmax ymin ymax",), _AREA, _WIDE),
    "tile": GeomRule("A cell of a heat map for each row.", ("x y",), _AREA, _WIDE),
    "segment": GeomRule("A straight line for each row.", ("x y xend yend",), _STROKE, _WIDE),
    "linerange": GeomRule("An interval as a line.", _RANGE, _STROKE, f"{_WIDE} width", _DODGE),
    "errorbar": GeomRule("An interval as a line with caps.", _RANGE, _STROKE, f"{_WIDE} width", _DODGE),
    "pointrange": GeomRule(
        "A dot with its interval.",
        ("x y ymin ymax", "x y xmin xmax"),
        f"{_STROKE} shape size",
        f"{_WIDE} width",
        _DODGE,
    ),
    "boxplot": GeomRule("A box with whiskers for each row.", _BOX, _AREA, f"{_WIDE} width", _DODGE),
    "text": GeomRule(
        "A label for each row.", ("x y label",), "color alpha group", "size hjust vjust repel width", _DODGE + _STACK
    ),
    "rug": GeomRule("A tick at the panel's edge for each row.", ("x", "y", "x y"), "color alpha", _WIDE),
    "hline": GeomRule("A horizontal line across the panel.", ("yintercept",), _STROKE, _WIDE),
    "vline": GeomRule("A vertical line across the panel.", ("xintercept",), _STROKE, _WIDE),
    "abline": GeomRule("The line y = intercept + slope x; y = x by default.", ("intercept slope",), _STROKE, _WIDE),
    "blank": GeomRule("Draws nothing, but stretches the axes to take its positions in.", ("x", "y", "x y"), "group"),
}
TABLE = GeomRule("Shows the stat as a table on the page, and draws nothing.", ("",), "group")
RULES: dict[str, GeomRule] = {**{str(name): rule for name, rule in GEOMS.items()}, "table": TABLE}
LINES = ("line", "path", "step")
JOINED = (*LINES, "area", "ribbon")
"""The geoms that draw one mark through several rows."""
