"""Writes a diagnostic's `color` and `facet` into its recipe, so that no recipe has to."""

from collections.abc import Callable
from typing import Any

from ..spec.cutting import CutOptions
from ..spec.geoms import LINES, RULES
from ..spec.layers import FacetSpec, FieldRef
from ..study.study import Study

Recipe = dict[str, Any]
"""The options of a `plot`, of a panel or of a layer, as a spec would have them."""
Name = str | dict[str, Any]
"""What a mapping names, as a spec would have it."""

KEY_NAMES = ("model", "event", "slice")
_SEE_THROUGH = 0.25


def column_named(name: str | FieldRef) -> str:
    return name.field if isinstance(name, FieldRef) else name


def cut_by(name: str | FieldRef, options: CutOptions) -> str | FieldRef:
    """The name with a diagnostic's own options for cutting, wherever it has none itself."""
    if not options.model_fields_set or name in KEY_NAMES:
        return name
    own = name if isinstance(name, FieldRef) else FieldRef(field=name)
    return own.over(options)


def field_first(name: str | FieldRef, study: Study) -> Name:
    """In a built-in's options, a field of the data comes before a stat's column of the same name."""
    if isinstance(name, FieldRef):
        return name.typed()
    return {"field": name} if name not in KEY_NAMES and study.has_column(name) else name


def _each_panel(recipe: Recipe, change: Callable[[Recipe], Recipe]) -> Recipe:
    if "panels" in recipe:
        return recipe | {"panels": [[change(panel) for panel in row] for row in recipe["panels"]]}
    return change(recipe)


def _facet_names(facet: Recipe, keys: tuple[str, ...] = ("by", "rows", "cols")) -> list[Name]:
    found = [facet.get(key, []) for key in keys]
    return [name for names in found for name in (names if isinstance(names, list) else [names])]


def faceted(recipe: Recipe, facet: FacetSpec, study: Study) -> Recipe:
    given = facet.typed()
    for key in given.keys() & {"by", "rows", "cols"}:
        given[key] = [field_first(name, study) for name in getattr(facet, key)]
    return _each_panel(recipe, lambda panel: panel | {"facet": with_facets(panel.get("facet", {}), given)})


def with_facets(own: Recipe, given: Recipe) -> Recipe:
    """The given facets, with a recipe's own across them."""
    scales = {"scales": own["scales"]} if "scales" in own else {}
    extra = [name for name in _facet_names(own) if name not in _facet_names(given)]
    if not extra:
        return scales | given
    if "ncol" in given:
        return scales | given | {"by": [*_facet_names(given), *extra]}
    rest = {key: value for key, value in given.items() if key != "by"}
    grid = {"rows": _facet_names(given, ("by", "rows")), "cols": [*_facet_names(given, ("cols",)), *extra]}
    return scales | rest | grid


def colored(recipe: Recipe, color: Name, study: Study) -> Recipe:
    """Every layer that has a stat takes the colour. What its colour told before, its dashes or shapes now tell."""

    def change(panel: Recipe) -> Recipe:
        if any(layer["geom"] == "tile" for layer in panel["layers"]):
            # Tiles would hide each other, so each level also gets a panel.
            outlined = [_outlined(layer, color) for layer in panel["layers"]]
            return panel | {"layers": outlined, "facet": with_facets(panel.get("facet", {}), {"by": [color]})}
        panel = _with_room_for(color, panel, study)
        known = [color, *_facet_names(panel.get("facet", {}))]
        if not study.several:
            known.append("model")
        layers = [_recolored(layer, color, known) for layer in panel["layers"]]
        return _without_color(_without_color(panel, "scales"), "labels") | {"layers": layers}

    return _each_panel(recipe, change)


def _with_room_for(color: Name, panel: Recipe, study: Study) -> Recipe:
    """The panel with the facets that it needs once its colours go to `color`."""
    facet = panel.get("facet", {})
    if facet == {"by": color, "scales": "fixed"}:
        # The recipe's own facets kept apart what the colours now do.
        return {key: value for key, value in panel.items() if key != "facet"}
    uses_dashes = any("linetype" in layer and "stat" in layer for layer in panel["layers"])
    if uses_dashes and study.several and color != "model":
        return panel | {"facet": with_facets({"by": "model"}, facet) if facet else {"by": "model"}}
    return panel


def _without_color(panel: Recipe, key: str) -> Recipe:
    if "color" not in panel.get(key, {}):
        return panel
    return panel | {key: {name: value for name, value in panel[key].items() if name != "color"}}


def _outlined(layer: Recipe, color: Name) -> Recipe:
    if layer["geom"] != "tile" or "fill" not in layer["aes"]:
        return layer
    return {key: value for key, value in layer.items() if key != "color"} | {"aes": layer["aes"] | {"color": color}}


def _channel(geom: str) -> str:
    """The aesthetic by which a geom shows a series."""
    looks = RULES[geom].looks.split()
    if "fill" in looks and geom != "boxplot":
        return "fill"
    return "color" if "color" in looks else "group"


def _second_channel(geom: str) -> str:
    if geom in LINES:
        return "linetype"
    return {"point": "shape", "pointrange": "shape", "col": "alpha"}.get(geom, "")


def _recolored(layer: Recipe, color: Name, known: list[Name]) -> Recipe:
    """`known` are the names that need no other channel."""
    if "stat" not in layer:
        return layer
    channel, second = _channel(layer["geom"]), _second_channel(layer["geom"])
    aes = dict(layer.get("aes", {}))
    earlier = aes.get(channel)
    aes[channel] = color
    if second and earlier is not None and earlier not in known:
        aes[second] = earlier
    options = {key: value for key, value in layer.items() if key not in aes}
    if layer["geom"] in ("ribbon", "rect", "area"):
        options["alpha"] = min(options.get("alpha", 1), _SEE_THROUGH)
    return options | {"aes": aes}


def inheriting(plot: Recipe, color: Name) -> Recipe:
    """A user's own layers take the colour unless they have one, as a ggplot's layers inherit its mapping."""

    def inherit(layer: Recipe) -> Recipe:
        channel = _channel(layer["geom"])
        if "stat" not in layer or channel in layer or channel in layer.get("aes", {}):
            return layer
        return layer | {"aes": layer.get("aes", {}) | {channel: color}}

    def change(panel: Recipe) -> Recipe:
        return panel | {"layers": list(map(inherit, panel["layers"]))} if "layers" in panel else panel

    return change(_each_panel(plot, change))
