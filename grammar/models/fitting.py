"""What the spec says about how a model was fitted, where the model cannot say so itself."""

from dataclasses import dataclass

from ..errors import Location, SpecError

AS_FUNCTION = "pass a function that calls the model with its offset"


@dataclass(frozen=True)
class Fitting:
    offset: bool | None
    missing: float | None
    exposure: str | None
    """The spec's column of exposure."""
    has_score: bool
    """Whether the data holds the model's scores too, so that a wrong assumption is found out."""
    at: Location
    """Where the model's options are in the spec."""

    @property
    def may_have_offset(self) -> bool:
        """Whether the spec leaves it open."""
        return bool(self.exposure) and self.offset is None

    def require_exposure(self) -> None:
        if self.offset and not self.exposure:
            raise self.offset_error(
                "`offset: true` says that the model was fitted with log(exposure) as its offset, but the spec has no "
                f"`exposure`. Add it; or, for any other offset, remove `offset` and {AS_FUNCTION}."
            )

    def require_offset(self, what: str) -> None:
        """For a model whose rate depends on whether it had an offset, and which keeps no record of that."""
        if self.may_have_offset and not self.has_score:
            raise SpecError(
                f"{what} does not record whether it was fitted with an offset, and its rate depends on that. Add "
                "`offset: true` if it was fitted on totals with log(exposure) as its margin, or `offset: false` if "
                "it was fitted on the rate."
            )

    def require_log_link(self, has_log_link: bool, found: str) -> None:
        """Only under a log link is the expected total in proportion to the exposure."""
        if self.offset and not has_log_link:
            raise self.offset_error(
                f"`offset: true` needs a model with a log link, such as Poisson, gamma or Tweedie; found {found}, "
                f"which has no rate per unit of exposure. Remove `exposure` and `offset`, and {AS_FUNCTION}."
            )

    def refuse_offset(self, what: str) -> None:
        if self.offset:
            raise self.offset_error(
                f"`offset: true` cannot take effect on {what}, whose output is taken as the rate for one unit of "
                "exposure. Remove it."
            )

    def refuse_missing(self, what: str) -> None:
        if self.missing is not None:
            raise self.missing_error(
                f"`missing` is for XGBoost and ONNX models, and cannot take effect on {what}. To read a code in "
                "the data as missing, list it in `read: {missing: [...]}`."
            )

    def offset_error(self, message: str) -> SpecError:
        return SpecError(message, *self.at, "offset")

    def missing_error(self, message: str) -> SpecError:
        return SpecError(message, *self.at, "missing")
