"""Opens the models and tables that a run is given, and traces each to its file."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import colors, files
from .data import sources
from .data.columns import Columns, Expressions, Use
from .data.engine import Engine, EngineName, connect
from .data.scores import Entry
from .errors import Location, Problems, SpecError, quoted
from .models import load
from .models.objects import from_object
from .models.scorer import Scorer
from .spec.root import Model, ModelOptions, Spec
from .spec.source import Data


@dataclass(frozen=True)
class Inputs:
    """What a run is given besides the spec."""

    base: Path = Path()
    """Where the spec's relative paths start."""
    data: Any = None
    """A path or a table, in place of the spec's."""
    model: Any = None
    """A fitted model, or several by name."""
    allow_code: bool = False
    engine: EngineName = "duckdb"


class Sourcing:
    def __init__(self, inputs: Inputs, problems: Problems, stack: ExitStack) -> None:
        """`stack` will close the engines and remove the scratch files."""
        self.inputs, self.problems, self._stack = inputs, problems, stack
        self._hashing = stack.enter_context(ThreadPoolExecutor(1))
        self._traced: list[tuple[str, str, Future[str]]] = []
        self.patterns: list[str] | None = []
        """The spec's paths, and a blank for `--data`. None once anything but a plain file has taken part."""

    def traced(self) -> dict[str, list[dict[str, str]]]:
        """The files that the results depend on, by role."""
        found: dict[str, list[dict[str, str]]] = {"data": []}
        for role, name, digest in self._traced:
            found.setdefault(role, []).append({"path": name, "sha256": digest.result()})
        return found

    def _trace(self, role: str, paths: list[Path], pattern: str | None, settles: bool) -> None:
        """`pattern` is None for a path that is not the spec's; `settles` if those files alone fix the result."""
        for path in paths:
            name = path.name if pattern is None else files.shown(path, pattern, self.inputs.base)
            self._traced.append((role, name, self._hashing.submit(files.sha256, path)))
        self.patterns = [*self.patterns, pattern or ""] if settles and self.patterns is not None else None

    def models(self, spec: Spec) -> tuple[list[Entry], bool]:
        """The models that could be opened, and whether that is all of them."""
        given, named = self.inputs.model, spec.named_models()
        for key in ("model", *ModelOptions.model_fields):
            if spec.models and key in spec.model_fields_set:
                self.problems.add(f"with `models`, {quoted(key)} goes under the model that it belongs to.", key)
        if isinstance(given, dict):
            shared = named[0][1] if not spec.models and not spec.score else Model()
            named = named if spec.models or spec.score else []
            named += [(name, shared, ()) for name in given if name not in {known for known, _, _ in named}]
        elif given is not None and len(named) > 1:
            raise SpecError("the spec has several models, so pass `model` as a dict of name to fitted model.")
        if not 0 < len(named) <= len(colors.PALETTE):
            raise SpecError(f"a report takes from 1 to {len(colors.PALETTE)} models.")
        entries, opened = [], 0
        for name, model, at in named:
            scorer, place = None, (*at, "file" if model.file else "function") if at else ("model",)
            with self.problems.gather(*place):
                scorer = self._scorer(model, given.get(name) if isinstance(given, dict) else given)
                if scorer and scorer.per_unit and not spec.exposure:
                    raise SpecError(
                        "this model was fitted with an offset or an exposure, which is not passed to it. Add "
                        "`exposure` if it is one, or else pass a function that calls the model with its offset."
                    )
                if scorer is None and not model.score:
                    raise SpecError(
                        "there is nothing to assess. Add `score:` with a column of the data, or a `model:`."
                    )
                if scorer:
                    scorer.name, scorer.at = name, place
                    scorer.features = scorer.features or list(map(str, model.features or ()))
                opened += 1
            if scorer or model.score:
                entries.append(Entry(name, model, at, scorer))
        return entries, opened == len(named)

    def _scorer(self, model: Model, fitted: Any) -> Scorer | None:
        base, allowed = self.inputs.base, self.inputs.allow_code
        if isinstance(fitted, str | Path):
            scorer = load.from_file(str(fitted), Path(), allowed)
            self._trace("models", [Path(fitted)], None, settles=False)
        elif fitted is not None:
            scorer = from_object(fitted)
            self.patterns = None
        elif model.file:
            scorer = load.from_file(model.file, base, allowed)
            self._trace("models", [base / model.file], model.file, settles=not allowed)
        elif model.function:
            scorer = load.from_function(model.function, base, allowed)
            module = model.function.rpartition(":")[0].removesuffix(".py").replace(".", "/") + ".py"
            self._trace("models", files.find(module, base), module, settles=False)
        else:
            return None
        return scorer

    def table(self, data: Data, given: Any, uses: list[Use], at: Location) -> tuple[Engine, Columns, Expressions]:
        """`given` is a path or a table that stands in for `data`'s own."""
        expressions = Expressions(data, self.problems, at)
        wanted, on_spark = {use.name for use in [*uses, *expressions.uses]}, self.inputs.engine == "spark"
        try:
            if given is None:
                source = sources.from_spec(data, self.inputs.base, wanted, on_spark)
            elif isinstance(given, str | Path):
                source = sources.from_spec(
                    data.model_copy(update={"path": str(given), "table": None}), Path(), wanted, on_spark
                )
            else:
                source = sources.from_table(given, data.read)
            self._stack.enter_context(source.scratch)
            self._trace(str(at[-1]), source.paths, data.path if given is None else None, settles=bool(source.paths))
            engine = connect(self.inputs.engine, source)
            self._stack.callback(engine.close)
            return engine, Columns(engine, source, data, self.problems, at), expressions
        except SpecError as error:
            raise SpecError(replace(problem, at=problem.at or at) for problem in error.problems) from None
