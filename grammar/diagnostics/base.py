"""What a diagnostic is: options, and recipes that expand into plots."""

from typing import ClassVar, TypeVar

from pydantic import ValidationError

from ..common.names import slugs
from ..errors import Location, SpecError, quoted
from ..spec.diagnostic import DiagnosticSpec, PlotSpec, merged
from ..spec.layers import FieldRef
from ..stats.base import Stat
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

    def expand(self, study: Study) -> list[PlotSpec]:
        """The recipes as plots, with the user's own grouping, title, labels, scales and layers laid over them."""
        recipes = self.recipes(study)
        parts = slugs(recipe["id"] for recipe in recipes if "id" in recipe)
        plots = []
        for recipe in recipes:
            part = parts.get(recipe.get("id", ""), "")
            name = self.id if self.id and len(recipes) == 1 else "-".join(filter(None, [self.id or self.name, part]))
            narrowed = {"models": recipe["models"]} if "models" in recipe else {}
            plot = merged(
                {"guide": self.guide} | self._split(recipe, study), self._own(study) | {"id": name} | narrowed
            )
            try:
                plots.append(PlotSpec.model_validate(plot))
            except ValidationError as error:
                raise SpecError(error.errors()[0]["msg"]) from None
        if (self.color is not None or self.facet) and not plots[0].draws:
            raise SpecError(
                f"{quoted(self.name)} is a table, so it has no colours or facets. To repeat it for each level of a "
                "field, list the field under `slices`."
            )
        return plots

    def _split(self, recipe: Recipe, study: Study) -> Recipe:
        if self.facet:
            recipe = faceted(recipe, self.facet, study)
        if self.color is not None and not self.has_colored(recipe):
            recipe = colored(recipe, field_first(self.color, study), study)
        return recipe

    def _own(self, study: Study) -> Recipe:
        general = set(DiagnosticSpec.key_names()) - {"color", "facet"}
        own = {key: value for key, value in self.typed().items() if key in general}
        return own if self.color is None else inheriting(own, field_first(self.color, study))
