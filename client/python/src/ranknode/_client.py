"""The blocking client. It runs an `AsyncClient` on a thread of its own."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable, Generator, Iterable
from typing import Any, Self, TypeVar, Unpack

from ._async_client import DEFAULT_DEADLINE, DEFAULT_PATIENCE, AsyncClient
from ._errors import UnavailableError
from ._loop_thread import LoopThread
from ._methods import Methods
from ._process import Process, this_process
from ._request import CallOptions, Reply
from .types import Event

_T = TypeVar("_T")


class Client(Methods):
    """A connection to each node. Threads may share it, and their calls are pipelined.

    A forked process may go on using it, and gets connections of its own.
    """

    def __init__(
        self,
        *addresses: str,
        consul: str | bool | None = None,
        consul_service: str | None = None,
        token: str | None = None,
        tls: ssl.SSLContext | bool = False,
        deadline: float = DEFAULT_DEADLINE,
        patience: float = DEFAULT_PATIENCE,
    ) -> None:
        """Takes the settings of `AsyncClient`. It fails at once if no node can be reached."""
        self._client = AsyncClient(
            *addresses,
            consul=consul,
            consul_service=consul_service,
            token=token,
            tls=tls,
            deadline=deadline,
            patience=patience,
        )
        # By process, since a thread does not survive a fork.
        self._threads: dict[Process, LoopThread] = {}
        self._is_closed = False
        try:
            self._run(self._client.__aenter__)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the connections, each once its calls are answered. Later calls fail."""
        self._is_closed = True
        if thread := self._threads.get(this_process()):
            thread.close()

    def call(self, method: str, *params: Any, **call: Unpack[CallOptions]) -> Reply:
        """Makes any call. A method that this release does not know counts as a write."""
        return self._run(lambda: self._client.call(method, *params, **call))

    def pipeline(
        self, make_calls: Callable[[AsyncClient], Iterable[Awaitable[_T]]]
    ) -> list[_T | BaseException]:
        """Makes many calls at once, in no fixed order, and returns each one's value or error.

        `client.pipeline(lambda calls: [calls.get_player(id) for id in ids])`
        """
        return self._run(lambda: asyncio.gather(*make_calls(self._client), return_exceptions=True))

    def events(self, cursor: str | None = None) -> Generator[tuple[Event, str | None], None, None]:
        """Yields what `AsyncClient.events` does."""
        # When this ends, the loop closes the feed. Waiting for that here could block the collector.
        feed = self._client.events(cursor)
        while found := self._run(lambda: anext(feed, None)):
            yield found

    def _call_as(
        self, method: str, params: list[Any], decode: Callable[[Any], _T], call: CallOptions
    ) -> _T:
        return self._run(lambda: self._client._call_as(method, params, decode, call))

    def _run(self, start: Callable[[], Awaitable[_T]]) -> _T:
        if self._is_closed:
            raise UnavailableError("the client is closed")
        process = this_process()
        # Of several threads that get here at once, all use the one that is stored first.
        thread = self._threads.get(process) or self._threads.setdefault(
            process, LoopThread(self._client)
        )
        return thread.run(start)
