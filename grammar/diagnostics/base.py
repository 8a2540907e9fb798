"""What a diagnostic is: options, and recipes that expand into plots."""

from typing import ClassVar, TypeVar

from pydantic import ValidationError

from ..common.names import slugs
from ..errors import Location, SpecError, quoted
from ..spec.diagnostic import DiagnosticSpec, PlotSpec, merged
from ..spec.layers import FieldRef
from ..stats.base import Stat
from ..stats.plugged import blamed_on
from ..study.study import Study
from .grouping import Recipe, colored, faceted, field_first, inheriting

S = TypeVar("S", bound=Stat)


class Diagnostic(DiagnosticSpec):
    guide: ClassVar[str] = ""
    """One line on how to read the figure."""

    def recipes(self, study: Study) -> list[Recipe]:
        """The figures that this diagnostic stands for, before `color` and `facet` split them.

        A recipe's `id`, if any, is the field or overlay that tells it from the others.
        """
        raise NotImplementedError

    def mapped(self) -> list[tuple[Location, str | FieldRef]]:
        """The names in its own options that split the data, with their places."""
        found: list[tuple[Location, str | FieldRef]] = [(("color",), self.color)] if self.color is not None else []
        return found + [(("facet",), name) for name in (self.facet.names if self.facet else ())]

    def has_colored(self, recipe: Recipe) -> bool:
        """Whether this recipe has put `color` in its place itself."""
        return False

    def stat(self, kind: type[S], **options: object) -> S:
        """A stat with those of this diagnostic's options that it shares, and then `options`."""
        general = DiagnosticSpec.key_names()
        shared = {key: value for key, value in self.typed().items() if key in kind.key_names() and key not in general}
        return kind.model_validate(shared | options)

    def shade(self, usual: str, study: Study) -> str:
        """One of the colours that have a meaning, as its theme has it."""
        return self.look(study.spec.theme).shades.in_place_of(usual)

    def expand(self, study: Study) -> list[PlotSpec]:
        """The recipes as plots, with the user's own grouping, title, labels, scales and layers laid over them."""
        with blamed_on(type(self)):
            recipes = self.recipes(study)
        if not isinstance(recipes, list) or not recipes or not all(isinstance(recipe, dict) for recipe in recipes):
            raise SpecError(f"`recipes` of {quoted(self.name)} must give a list of one or more dicts, each a `plot`'s.")
        parts = slugs(recipe["id"] for recipe in recipes if "id" in recipe)
        plots = []
        for recipe in recipes:
            part = parts.get(recipe.get("id", ""), "")
            name = self.id if self.id and len(recipes) == 1 else "-".join(filter(None, [self.id or self.name, part]))
            narrowed = {"models": recipe["models"]} if "models" in recipe else {}
            recipe = self._leaving_scales_to_the_user(self._split(recipe, study))
            plot = merged({"guide": self.guide} | recipe, self._own(study) | {"id": name} | narrowed)
            try:
                plots.append(PlotSpec.model_validate(plot))
            except ValidationError as error:
                raise SpecError(error.errors()[0]["msg"]) from None
        if (self.color is not None or self.facet) and not plots[0].draws:
            raise SpecError(
                f"{quoted(self.called)} is a table, so it has no colours or facets. To repeat it for each level of a "
                "field, list the field under `slices`."
            )
        return plots

    def _split(self, recipe: Recipe, study: Study) -> Recipe:
        if self.facet:
            recipe = faceted(recipe, self.facet, study)
        if self.color is not None and not self.has_colored(recipe):
            recipe = colored(recipe, field_first(self.color, study), study)
        return recipe

    def _leaving_scales_to_the_user(self, recipe: Recipe) -> Recipe:
        if "scales" not in recipe or not self.scales.are_spaced:
            return recipe
        scales = dict(recipe["scales"])
        for axis in ("x", "y"):
            if scales.get(axis, {}).get("transform") == "auto":
                scales[axis] = {key: value for key, value in scales[axis].items() if key != "transform"}
        return recipe | {"scales": scales}

    def _own(self, study: Study) -> Recipe:
        general = set(DiagnosticSpec.key_names()) - {"color", "facet"}
        own = {key: value for key, value in self.typed().items() if key in general}
        return own if self.color is None else inheriting(own, field_first(self.color, study))
