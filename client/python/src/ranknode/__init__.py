"""The ranknode client, for leaderboards, red envelopes and flash sales.

A call is sent again, to any node, until it has an answer or its deadline has passed. Every
attempt of a write carries the same request id, so the write takes effect at most once.
"""

from . import calls, types
from ._async_client import AsyncClient
from ._call import Call
from ._client import Client
from ._errors import ErrorCode, RanknodeError, RefusedError, UnavailableError, UnknownOutcomeError
from ._request import REMOVE, CallOptions, Reply

__all__ = [
    "REMOVE",
    "AsyncClient",
    "Call",
    "CallOptions",
    "Client",
    "ErrorCode",
    "RanknodeError",
    "RefusedError",
    "Reply",
    "UnavailableError",
    "UnknownOutcomeError",
    "calls",
    "types",
]
