"""The ways in which a column can fail to fit a model. `Scorer` turns each into an error of the spec."""


class InputError(ValueError):
    """The model cannot be given these values. The message follows the words "the model `name`"."""


class AmbiguousInput(InputError):
    """The data fits several ways of encoding it for the model, and they score differently."""


class UnknownLevels(InputError):
    """The model has none of a column's values among its levels."""
