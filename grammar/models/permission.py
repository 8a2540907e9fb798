"""The refusal to run a model's code without `--allow-code`."""

from ..errors import SpecError


def needs_permission(what: str, why: str) -> SpecError:
    return SpecError(f"{what} {why}, and a spec runs no code unless you allow it. If you trust it, add `--allow-code`.")
