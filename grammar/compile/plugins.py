"""What a spec takes from plugins. What is installed and not named has no part in a report."""

from .. import registry
from ..common import words
from ..spec.options import walk
from ..spec.root import Spec
from ..stats.metrics import plugged
from .meanings import Meaning
from .plan import Planned
from .vocabulary import metric_behind


def metrics_named(spec: Spec, planned: list[Planned]) -> list[str]:
    """The plugins' metrics that a check, an option, a mapping or a template names."""
    names = [check.metric for check in spec.checks]
    for item in planned:
        own_values = {name for call in item.mapped.calls for name in call.stat.values}
        texts = [(at, text) for at, text in walk(item.plot) if isinstance(text, str)]
        meanings = [meaning for layer in item.mapped.layers for meaning in layer.meanings.values()]
        values = [meaning.name for meaning in meanings if isinstance(meaning, Meaning) and meaning.kind == "value"]
        values += [name for _, text in texts for name, _ in words.fields(text)]
        names += [text for at, text in texts if at[-1] == "metric"]
        names += filter(None, (metric_behind(name) for name in values if name not in own_values))
    return [name for name in dict.fromkeys(names) if plugged(name)]


def plugins_used(spec: Spec, planned: list[Planned]) -> list[dict[str, str]]:
    """Their packages, for the report's provenance."""
    kinds: list[type] = [type(item.source) for item in planned]
    kinds += [type(stat) for item in planned for stat in item.plot.stats()]
    kinds += filter(None, map(plugged, metrics_named(spec, planned)))
    packages = [registry.package_of(kind) for kind in kinds if not registry.is_built_in(kind)]
    return sorted({package["package"]: package for package in packages}.values(), key=lambda own: own["package"])
