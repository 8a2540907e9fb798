"""The spec as a whole."""

from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, WithJsonSchema, field_validator, model_validator

from .. import limits, registry
from ..common import colors
from ..common.spelling import fold
from ..common.version import FORMAT_VERSION
from ..errors import Location, quoted
from .cutting import CutOptions, FieldSpec
from .diagnostic import DiagnosticSpec, IntervalMethod, Level, RecipeUse, Scope
from .layers import AS_ENTRY
from .options import ColumnName, DataColumn, Label, Many, Named, Options, choose
from .source import Data
from .theme import AnyTheme, ThemeSpec

MOST_MODELS = len(colors.PALETTE)


def require_room_for(models: int) -> None:
    if models > MOST_MODELS:
        raise ValueError(
            f"a report compares {MOST_MODELS} models at most, since each has a colour of its own; found {models}. "
            "Split them among several reports."
        )


def _score(value: Any) -> Any:
    if isinstance(value, str):
        return ColumnName(value)
    if isinstance(value, dict) and value and all(isinstance(column, str) for column in value.values()):
        return {label: ColumnName(column) for label, column in value.items()}
    raise ValueError(
        "`score` takes a column, or one for each class as `{class: column}`. For several models, use `models`."
    )


def _diagnostic(value: Any) -> Named:
    if not isinstance(value, RecipeUse):
        return choose("diagnostic", value)
    kind = registry.user_recipe() if value.diagnostic == "plot" else registry.find("diagnostic", value.diagnostic)
    found: DiagnosticSpec = kind.from_recipe(value)
    return found


Score = Annotated[
    str | dict[str, str], PlainValidator(_score), WithJsonSchema({"type": ["string", "number", "object"]})
]
AnyDiagnostic = Annotated[
    DiagnosticSpec,
    PlainValidator(_diagnostic),
    AS_ENTRY,
    WithJsonSchema({"x-any": "diagnostic"}),
]


class OutcomeSpec(Options):
    """What really happened."""

    shorthand = "column"
    column: DataColumn = Field(description="The column that holds it.")
    positive: Many[Label] = Field(default=[], description="The label, or labels, that are the event.")
    negative: Many[Label] = Field(default=[], description="The non-events; labels in neither list are then excluded.")
    type: Literal["binary", "multiclass", "continuous"] | None = Field(default=None, description="Rarely needed.")
    out_of: DataColumn | None = Field(
        default=None, description="The outcome counts events, among as many rows as this column says."
    )

    @model_validator(mode="after")
    def _counts_have_no_labels(self) -> Self:
        if self.out_of and (self.positive or self.negative or self.type not in (None, "binary")):
            raise ValueError(
                "with `out_of` the outcome counts events, so it takes no `positive`, `negative` or `type`."
            )
        return self


class ModelOptions(Options):
    score: Score | None = Field(default=None, description="The column of scores, or `{class: column}`.")
    features: Many[DataColumn] | None = Field(
        default=None, description="The model's inputs in order, if it does not name them."
    )
    classes: Many[Label] | None = Field(
        default=None, description="The labels of the model's outputs, if it only numbers them."
    )
    offset: bool | None = Field(
        default=None,
        description="With `exposure`: `true` if the model was fitted with log(exposure) as its offset, `false` if on "
        "the rate.",
    )
    missing: float | None = Field(
        default=None, description="The value that XGBoost was fitted to take as missing; 0 for sparse rows."
    )
    reversed: bool = Field(default=False, description="Low scores mean that the event is likelier.")
    scale: Literal["probability", "rank"] | None = Field(
        default=None, description="`rank` scores only order the rows. By default, inferred from the data."
    )


class Model(ModelOptions):
    """One model: its scores, or a way to make them, or both."""

    shorthand = "score"
    file: str | None = Field(default=None, description="A saved model, relative to the spec.")
    function: str | None = Field(
        default=None, description="`module:name`, a function of a DataFrame; needs `--allow-code`."
    )

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.file and self.function:
            raise ValueError("give `file` or `function`, not both.")
        return self


class ModelFile(Options):
    """The fitted model, where there is only one."""

    shorthand = "file"
    file: str | None = Model.model_fields["file"]  # type: ignore[assignment]
    function: str | None = Model.model_fields["function"]  # type: ignore[assignment]
    features: Many[DataColumn] | None = Model.model_fields["features"]  # type: ignore[assignment]
    classes: Many[Label] | None = Model.model_fields["classes"]  # type: ignore[assignment]
    offset: bool | None = Model.model_fields["offset"]  # type: ignore[assignment]
    missing: float | None = Model.model_fields["missing"]  # type: ignore[assignment]


class Slicing(CutOptions):
    """A field for each of whose levels everything is built again."""

    shorthand = "by"
    by: DataColumn = Field(description="The field. A continuous one is cut as `segment` cuts it.")
    max_levels: int = Field(
        default=limits.MOST_FIGURES, ge=1, description="Levels past this many are pooled as `(other)`."
    )


class Check(Scope):
    """A limit on a metric. It covers the whole unless `in` says otherwise."""

    metric: str = Field(description="The metric's name.")
    min: float | None = Field(default=None, description="The lowest value that passes.")
    max: float | None = Field(default=None, description="The highest value that passes.")
    use: Literal["value", "low", "high"] = Field(
        default="value", description="Test the estimate, or an end of its interval."
    )
    against: Label | None = Field(default=None, description="Test the model's value minus this model's.")
    min_rows: int = Field(default=0, ge=0, description="In a slice with fewer rows, an undefined value does not fail.")
    severity: Literal["error", "warn"] = Field(default="error", description="`warn` leaves the exit status alone.")

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("a check needs `min`, `max` or both.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so this check could never pass.")
        return self


class Nouns(Options):
    """Your own words for captions, in the plural."""

    rows: Label = Field(default="rows", description="What the rows are: `loans`, `leads`.")
    events: Label | None = Field(default=None, description="What the events are: `defaults`, `sales`.")


class Spec(ModelOptions):
    """A modelgram spec."""

    mistaken = {key: f"theme: {{{key}: ...}}" for key in ("size", "font", "dpi", "palette", "legend")}
    version: int = Field(default=FORMAT_VERSION, description="The version of the spec's format.")
    extends: Many[str] = Field(default=[], description="Files whose keys this spec takes, wherever it is silent.")
    name: Label | None = Field(default=None, description="The report's folder; by default, the spec's file name.")
    title: Label | None = Field(default=None, description="Heads the report.")
    description: Label = Field(default="", description="A paragraph under the title.")
    data: Data = Field(default_factory=Data, description="The scored table: a path, or more.")
    outcome: OutcomeSpec | None = Field(
        default=None, description="What really happened: a column, or more. Without it, only the scores are described."
    )
    count: DataColumn | None = Field(default=None, description="Each row stands for this many identical rows.")
    cluster: Many[DataColumn] | None = Field(
        default=None,
        max_length=2,
        description="Rows that share this field, or either of two, are not independent; `[]` for none. By default, "
        "a column that is named as an identifier and repeats its values.",
    )
    weight: DataColumn | None = Field(default=None, description="A column of importance weights.")
    exposure: DataColumn | None = Field(
        default=None, description="A column of exposure: the outcome is a total, the score a rate."
    )
    model: ModelFile | None = Field(
        default=None, description="A saved model or `module:name`, where there is only one."
    )
    models: dict[str, Model] = Field(
        default={}, max_length=MOST_MODELS, description="Several models by name; the first is the champion."
    )
    slices: Many[Slicing] = Field(default=[], description="Everything again for each level of each field.")
    fields: dict[str, FieldSpec] = Field(
        default={}, description="By column: a label, a format, and how to cut it wherever it is used."
    )
    nouns: Nouns = Field(default_factory=Nouns, description="Your own words for rows and events.")
    seed: int = Field(default=0, ge=0, lt=2**31, description="Fixes every sample and jitter.")
    theme: AnyTheme = Field(default_factory=ThemeSpec, description="How figures look: one of ggplot2's, or more.")
    level: Level = Field(default=0.95, description="The confidence level of intervals.")
    interval: IntervalMethod = Field(default="default", description="`normal` gives the mean +/- z standard errors.")
    max_figures: int = Field(
        default=limits.FIGURES, ge=1, le=limits.MOST_FIGURES, description="A spec that would make more is refused."
    )
    recipes: dict[str, dict[str, Any]] = Field(
        default={}, description="Diagnostics of your own, by name: each has `options`, and a `plot` that uses them."
    )
    diagnostics: Many[AnyDiagnostic] | None = Field(
        default=None, description="By default, the standard set for the outcome."
    )
    checks: Many[Check] = Field(default=[], description="Limits on metrics.")

    @field_validator("version")
    @classmethod
    def _known(cls, version: int) -> int:
        if version != FORMAT_VERSION:
            raise ValueError(f"this modelgram reads specs of version {FORMAT_VERSION}; found {quoted(version)}.")
        return version

    @field_validator("models", mode="before")
    @classmethod
    def _few_enough(cls, models: Any) -> Any:
        if isinstance(models, dict):
            require_room_for(len(models))
        return models

    @property
    def outcome_column(self) -> str | None:
        return self.outcome.column if self.outcome else None

    @property
    def out_of(self) -> str | None:
        return self.outcome.out_of if self.outcome else None

    @property
    def is_counted(self) -> bool:
        """Whether a row of the data stands for several."""
        return bool(self.count or self.out_of)

    def field_spec(self, column: str) -> FieldSpec:
        """What `fields` says of a column, under its exact name or else in any letter case."""
        alike = (options for name, options in self.fields.items() if fold(name) == fold(column))
        return self.fields.get(column) or next(alike, FieldSpec())

    def label_of(self, column: str) -> str:
        return self.field_spec(column).label or column

    def named_models(self) -> list[tuple[str, Model, Location]]:
        """Each model with its name and its place, the shorthand for a single one written out."""
        if self.models:
            return [(name, model, ("models", name)) for name, model in self.models.items()]
        options = {key: getattr(self, key) for key in ModelOptions.model_fields}
        if self.model:
            options |= {key: value for key, value in self.model if value is not None}
            if _is_function(self.model.file):
                options |= {"file": None, "function": self.model.file}
        model = Model.model_construct(None, **options)
        if isinstance(model.score, str):
            return [(str(model.score), model, ())]
        name = PurePath(model.file).stem if model.file else (model.function or "model").rpartition(":")[2]
        return [(name, model, ())]


def _is_function(text: str | None) -> bool:
    module, _, name = (text or "").rpartition(":")
    return bool(module) and name.isidentifier()
