"""`recipes`: diagnostics that a spec defines for itself, written out wherever they are used."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from .. import limits, registry
from ..common.names import slug
from ..errors import Location, Problem, SpecError, choices, listing, quoted
from .diagnostic import DiagnosticSpec, RecipeUse
from .document import Document, Node, problem_at
from .extending import laid_over

_NAME = re.compile(r"[A-Za-z_]\w{0,49}", re.ASCII)
_REFERENCE = re.compile(r"\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})", re.ASCII)
"""`$name`, `${name}`, or `$$` for a dollar sign. Any other `$` is itself."""
_SCOPE = ("id", "models", "in")

Options = dict[str, Node]


@dataclass
class _UseNode(Node):
    """An entry of `diagnostics` that names a recipe. Its value has that name, over the options written out."""

    diagnostic: str = ""
    typed: Any = None

    def plain(self) -> RecipeUse:
        ((name, options),) = self.entries.items()
        return RecipeUse(name, self.diagnostic, options.plain(), self.typed)


@dataclass(frozen=True)
class _Recipe:
    options: Options
    """Their defaults."""
    diagnostic: str
    """`plot`, another diagnostic, or another recipe."""
    body: Node

    @property
    def required(self) -> list[str]:
        return [name for name, default in self.options.items() if default.value is None]


def _fault(node: Node, message: str, *at: str | int) -> SpecError:
    return SpecError([problem_at(node, message, at)])


def with_recipes_written_out(spec: Document) -> Document:
    given = spec.root.entries.get("recipes")
    if given is None:
        return spec
    try:
        writer = _Writer(_recipes(given))
    except SpecError as error:
        raise SpecError(map(spec.place, error.problems)) from None
    keys, problems = {key: node for key, node in spec.root.entries.items() if key != "recipes"}, list(spec.problems)
    notes = list(spec.notes)
    if (entries := keys.get("diagnostics")) and entries.value is not None:
        written, faults = writer.entries(entries.items)
        keys["diagnostics"] = replace(entries, value=written)
        problems += map(spec.place, faults)
    elif shadows := [name for name in writer.recipes if name in registry.known("diagnostic")]:
        notes.append(
            f"The standard set has only built-ins. To use the recipe {quoted(shadows[0])}, list `diagnostics`."
        )
    return replace(spec, root=replace(spec.root, value=keys), problems=problems, notes=notes)


def _recipes(given: Node) -> dict[str, _Recipe]:
    if not isinstance(given.value, dict | None):
        raise _fault(
            given, "`recipes` takes a name for each, as in `my_plot: {options: {...}, plot: {...}}`.", "recipes"
        )
    recipes = {name: _recipe(name, node, ("recipes", name)) for name, node in given.entries.items()}
    for name in recipes:
        _check_chain(name, recipes)
    return recipes


def _recipe(name: str, node: Node, at: Location) -> _Recipe:
    if not _NAME.fullmatch(name) or name == "plot":
        raise _fault(
            node, f"a recipe's name takes letters, digits and `_`, and is not `plot`; found {quoted(name)}.", *at
        )
    parts = dict(node.entries)
    options = parts.pop("options", Node(None))
    if len(parts) != 1:
        found = listing(parts) or "none"
        raise _fault(node, f"a recipe holds `options` and one diagnostic, such as `plot`; found {found}.", *at)
    if not isinstance(options.value, dict | None) or not all(map(_NAME.fullmatch, options.entries)):
        rule = "`options` takes names of letters, digits and `_`, each with its default, or `null` if it is required."
        raise _fault(options, rule, *at, "options")
    ((diagnostic, body),) = parts.items()
    used = dict(_references(body))
    for option, place in used.items():
        if option not in options.entries:
            advice = f"{choices(option, options.entries, 'Its options are')} For a dollar sign, write `$$`."
            raise _fault(place, f"the recipe {quoted(name)} has no option {quoted(option)}. {advice}", *at)
    for option, place in options.entries.items():
        # One that is inherited may have served a part that is now replaced.
        if option not in used and place.file == body.file:
            message = f"the recipe {quoted(name)} never uses {quoted(option)}. Write `${option}` in it, or remove this."
            raise _fault(place, message, *at, "options", option)
    return _Recipe(options.entries, diagnostic, body)


def _references(node: Node) -> list[tuple[str, Node]]:
    """The options that a node names, in its keys too."""
    texts = [(node.value, node)] if isinstance(node.value, str) else node.entries.items()
    own = [(m[1] or m[2], place) for text, place in texts for m in _REFERENCE.finditer(text) if m[1] or m[2]]
    inner = node.value if isinstance(node.value, list) else node.entries.values()
    return own + [found for item in inner for found in _references(item)]


def _inner(name: str, recipes: dict[str, _Recipe]) -> str | None:
    """The recipe that this one is built on. Inside a recipe that is named as a diagnostic, the name is that one's."""
    inner = recipes[name].diagnostic
    return inner if inner in recipes and not (inner == name and registry.find("diagnostic", name)) else None


def _check_chain(name: str, recipes: dict[str, _Recipe]) -> None:
    chain, at = [name], ("recipes", name)
    while inner := _inner(chain[-1], recipes):
        body = recipes[chain[-1]].body
        if inner in chain:
            circle = " uses ".join(map(quoted, [*chain[chain.index(inner) :], inner]))
            raise _fault(body, f"recipes cannot use each other in a circle: {circle}. End it in a `plot`.", *at)
        chain.append(inner)
        if len(chain) > limits.RECIPE_DEPTH:
            raise _fault(body, f"recipes may be built on each other {limits.RECIPE_DEPTH} deep at most.", *at)
    last = recipes[chain[-1]]
    if not registry.find("diagnostic", last.diagnostic):
        raise _fault(last.body, registry.unknown("diagnostic", last.diagnostic, recipes), *at)


class _Writer:
    """Writes out uses of recipes, within one budget for them all."""

    def __init__(self, recipes: dict[str, _Recipe]) -> None:
        self.recipes = recipes
        self.values = self.characters = 0

    def entries(self, entries: list[Node]) -> tuple[list[Node], list[Problem]]:
        """Those that are sound, and the faults of the others."""
        names = [_name_and_options(entry)[0] for entry in entries]
        uses = Counter(names)
        written, faults = [], []
        for index, (entry, name) in enumerate(zip(entries, names, strict=True)):
            try:
                if name and name not in self.recipes and not registry.find("diagnostic", name):
                    raise _fault(entry, registry.unknown("diagnostic", name, self.recipes))
                written.append(self._use(entry, uses[name] > 1) if name in self.recipes else entry)
            except SpecError as error:
                faults += [replace(problem, at=("diagnostics", index)) for problem in error.problems]
                if self._is_spent:
                    break
        return written, faults

    def _use(self, entry: Node, is_repeated: bool) -> Node:
        name, given = _name_and_options(entry)
        arguments = self._arguments(name, given)
        diagnostic, options = self._written(name, arguments, entry)
        if "id" not in options:
            own = [
                node.value for key, node in arguments.items() if key in (*self.recipes[name].options, "color", "facet")
            ]
            words = [text for text in own if isinstance(text, str)] if is_repeated else []
            options["id"] = replace(entry, value=slug("-".join([name, *words])))
        value = {name: replace(given if given.line else entry, value=options)}
        return _UseNode(value, entry.line, entry.column, entry.file, diagnostic=diagnostic, typed=entry.plain())

    def _arguments(self, name: str, given: Node) -> Options:
        """A bare value is that of the one required option."""
        required = self.recipes[name].required
        return _as_options(given, name, required[0] if len(required) == 1 else "")

    def _written(self, name: str, arguments: Options, use: Node) -> tuple[str, Options]:
        """The diagnostic that a recipe ends in, and its options. A `plot`'s are those of a `UserRecipe`."""
        recipe = self.recipes[name]
        if lacking := [option for option in recipe.required if option not in arguments]:
            found = f"; found {listing(arguments)}" if arguments else ""
            raise _fault(use, f"{quoted(name)} needs {listing(lacking)}, as in `{name}: {{{lacking[0]}: ...}}`{found}.")
        values = recipe.options | {key: node for key, node in arguments.items() if key in recipe.options}
        body = self._filled(recipe.body, values, use, 0)
        if inner := _inner(name, self.recipes):
            diagnostic, options = self._written(inner, self._arguments(inner, body), use)
        elif recipe.diagnostic == "plot":
            own = _as_options(body, "plot", "")
            scope = {key: own.pop(key) for key in _SCOPE if key in own}
            diagnostic, options = "plot", scope | {"plot": replace(body, value=own)}
        else:
            shorthand = registry.find("diagnostic", recipe.diagnostic).shorthand
            diagnostic, options = recipe.diagnostic, _as_options(body, recipe.diagnostic, shorthand)
        others = {key: node for key, node in arguments.items() if key not in recipe.options}
        self._refuse_unknown(others, name, diagnostic)
        return diagnostic, _with_others(options, others)

    def _refuse_unknown(self, others: Options, name: str, diagnostic: str) -> None:
        taker = DiagnosticSpec if diagnostic == "plot" else registry.find("diagnostic", diagnostic)
        known = [*self.recipes[name].options, *taker.key_names()]
        for key, node in others.items():
            if taker.synonyms.get(key, key) not in known:
                raise _fault(node, f"unknown key {quoted(key)}. {choices(key, known, 'The keys here are')}")

    def _filled(self, node: Node, values: Options | None, use: Node, depth: int) -> Node:
        """A copy, with the options' values in their places. Such a value is copied without `values`."""
        self._spend(use, depth, 0)
        whole = _REFERENCE.fullmatch(node.value) if values is not None and isinstance(node.value, str) else None
        if values is not None and whole and whole[0] != "$$":
            return self._filled(values[whole[1] or whole[2]], None, use, depth)
        if values is not None:
            node = replace(node, used_at=use.place)
        if isinstance(node.value, list):
            return replace(node, value=[self._filled(item, values, use, depth + 1) for item in node.value])
        if isinstance(node.value, dict):
            entries = {
                self._text(key, values, use): self._filled(item, values, use, depth + 1)
                for key, item in node.value.items()
            }
            return replace(node, value=entries)
        return replace(node, value=node.value and self._text(node.value, values, use))

    def _text(self, text: str, values: Options | None, use: Node) -> str:
        def put(reference: re.Match[str]) -> str:
            assert values is not None
            if not (option := reference[1] or reference[2]):
                return "$"
            value = values[option].value
            if not isinstance(value, str):
                raise _fault(
                    values[option], f"{quoted(option)} stands inside text in its recipe, so it takes one value."
                )
            self._spend(use, 0, len(value))
            return value

        self._spend(use, 0, len(text))
        return text if values is None else _REFERENCE.sub(put, text)

    @property
    def _is_spent(self) -> bool:
        return self.values > limits.SPEC_VALUES or self.characters > limits.RECIPE_CHARACTERS

    def _spend(self, use: Node, depth: int, characters: int) -> None:
        self.values += 0 if characters else 1
        self.characters += characters
        if self._is_spent or depth > limits.SPEC_DEPTH:
            raise _fault(
                use,
                f"written out, recipes may hold {limits.SPEC_VALUES:,} values and {limits.RECIPE_CHARACTERS:,} "
                f"characters, nested {limits.SPEC_DEPTH} deep, at most.",
            )


def _name_and_options(entry: Node) -> tuple[str, Node]:
    """The name is blank where the entry has no such form, which validation reports."""
    if len(entry.entries) == 1:
        return next(iter(entry.entries.items()))
    return entry.value if isinstance(entry.value, str) else "", Node(None)


def _as_options(given: Node, name: str, shorthand: str) -> Options:
    if isinstance(given.value, dict | None):
        return {key: node for key, node in given.entries.items() if node.value is not None}
    if not shorthand:
        raise _fault(given, f"{quoted(name)} takes keys with values, as in `{name}: {{key: value}}`.")
    return {shorthand: given}


def _with_others(own: Options, others: Options) -> Options:
    """As over a built-in: layers add up, a colour or a facet is replaced whole, and other maps merge."""
    found = own | others
    for key in own.keys() & others.keys() - {"color", "facet", "in"}:
        if key == "layers":
            found[key] = replace(others[key], value=[*own[key].items, *others[key].items])
        else:
            found[key] = laid_over(own[key], others[key], (key,))
    return found
