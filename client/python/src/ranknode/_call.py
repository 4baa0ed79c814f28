"""A call that has not been made yet, so that several can be made as one."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from ._request import given

_T_co = TypeVar("_T_co", covariant=True)


class Call(Generic[_T_co]):
    """A call whose value is a `_T_co`, for a client's `run` or `atomic`.

    The functions of `ranknode.calls` make them, and so do those that your own node generates.
    """

    __slots__ = ("decode", "method", "params")

    def __init__(
        self,
        method: str,
        params: Sequence[Any],
        decode: Callable[[Any], _T_co],
        options: dict[str, Any] | None = None,
    ) -> None:
        """`decode` makes the value of the reply's JSON. An option that is `None` is left out."""
        self.method = method
        self.params = [*params, *given(**options or {})]
        self.decode = decode


def joined(calls: Sequence[Call[Any]]) -> Call[tuple[Any, ...]]:
    for call in calls:
        if not isinstance(call, Call):
            raise TypeError(f"atomic takes calls from ranknode.calls, and got {call!r:.48}")
    return Call(
        "Atomic",
        [[{"func_name": call.method, "params": call.params} for call in calls]],
        lambda values: tuple(call.decode(value) for call, value in zip(calls, values, strict=True)),
    )
