"""The client for asyncio, on which the blocking one is built."""

import asyncio
import copy
import itertools
import math
import random
import ssl
from collections.abc import AsyncGenerator, Callable
from typing import Any, Self, TypeVar, Unpack

from ._consul import Agent
from ._errors import ErrorCode, RefusedError, UnavailableError, UnknownOutcomeError
from ._methods import READ_ONLY_METHODS, AsyncMethods
from ._pool import Pool, Settings, parse_address, pauses
from ._pools import Pools
from ._request import CallOptions, Reply, Request
from .types import Event

_T = TypeVar("_T")

DEFAULT_DEADLINE = 20.0

# A node answers within 8 s even if Redis is down, so a longer silence is the node's fault.
DEFAULT_PATIENCE = 9.0

# A request id outlasts its call's deadline by this, for an attempt that is delayed on its way.
_REMEMBERED_AFTER_DEADLINE = 40
_DEFAULT_REQUEST_TTL = 900
_LONGEST_REQUEST_TTL = 86_400

# The first and the longest pause between the attempts of a call.
_RETRY_SECONDS = 0.002, 0.25

_FEED_PAGE_EVENTS = 1_000
_LONGEST_FEED_WAIT = 5

# A node gives these before it looks up the request id, so they say nothing of earlier attempts.
_BEFORE_LOOKUP = {ErrorCode.UNAVAILABLE, ErrorCode.UNAUTHORIZED, ErrorCode.METHOD_NOT_FOUND}


class AsyncClient(AsyncMethods):
    """A connection to each node, on which concurrent calls are pipelined.

    `async with` connects, and fails at once if no node can be reached. Otherwise the first call
    connects. A call that is cancelled may still take effect. Each event loop that uses it, and
    each forked process, gets connections of its own.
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
        """With no address and no Consul, it calls 127.0.0.1:9528.

        :param addresses: Nodes, each as HOST:PORT, or as HOST for port 9528.
        :param consul: Adds the healthy nodes that the agent at this address knows, now and later.
            `True` means CONSUL_HTTP_ADDR, and then 127.0.0.1:8500.
        :param consul_service: The nodes' `--consul-service`, if they were given one.
        :param token: It is sent with Auth on every connection.
        :param tls: Secures the connections. `True` trusts the system's authorities.
        :param deadline: The seconds that a call may take, with all its retries.
        :param patience: The seconds that a node which owes replies may be silent before its calls
            go elsewhere.
        """
        agent = None
        if consul not in (False, None):
            agent = Agent(consul if isinstance(consul, str) else "", consul_service)
        elif consul_service is not None:
            raise ValueError("consul_service needs consul")
        if tls and not isinstance(tls, ssl.SSLContext | bool):
            raise TypeError("tls takes True, or an SSLContext such as create_default_context makes")
        nodes = [parse_address(text) for text in addresses or ([] if agent else ["127.0.0.1"])]
        context = ssl.create_default_context() if tls is True else tls or None
        self._settings = Settings(nodes, agent, token, context, patience)
        self._deadline = deadline
        self._turns = itertools.count(random.randrange(1 << 16))
        self._pools = Pools(self._settings)
        self._followers: set[AsyncClient] = set()
        self._is_closed = False

    async def __aenter__(self) -> Self:
        try:
            await self._started_pool().wait_until_connected()
        except BaseException:
            await self.aclose()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Ends the connections, each once its calls are answered. Later calls fail."""
        self._is_closed = True
        await self._pools.close(awaits_replies=True)
        await asyncio.gather(*(follower._close_at_once() for follower in set(self._followers)))

    async def call(self, method: str, *params: Any, **call: Unpack[CallOptions]) -> Reply:
        """Makes any call. A method that this release does not know counts as a write."""
        return await self._send(method, list(params), call)

    async def events(
        self, cursor: str | None = None
    ) -> AsyncGenerator[tuple[Event, str | None], None]:
        """Yields the ledger's events after `cursor` in commit order, and at their end waits for more.

        With each comes the cursor to go on from once it is handled. That skips no event, but may
        repeat some, which their `event_id` tells. It needs the admin role.
        """
        # It has connections of its own, since a read that waits delays the replies behind it.
        follower = copy.copy(self)
        follower._pools, follower._followers = Pools(self._settings), set()
        wait_ms = int(
            1000 * min(_LONGEST_FEED_WAIT, self._deadline / 2, self._settings.patience / 2)
        )
        self._followers.add(follower)
        try:
            while not self._is_closed:
                page = await follower.read_events(cursor, _FEED_PAGE_EVENTS, wait_ms=wait_ms)
                for event in page.events:
                    yield event, page.next if event is page.events[-1] else cursor
                cursor = page.next
        finally:
            self._followers.discard(follower)
            await follower._close_at_once()

    async def _call_as(
        self, method: str, params: list[Any], decode: Callable[[Any], _T], call: CallOptions
    ) -> _T:
        return decode((await self._send(method, params, call)).value)

    async def _close_at_once(self) -> None:
        """Closes a follower, whose read that waits need not be answered."""
        self._is_closed = True
        await self._pools.close(awaits_replies=False)

    def _started_pool(self) -> Pool:
        if self._is_closed:
            raise UnavailableError("the client is closed")
        return self._pools.current()

    async def _send(self, method: str, params: list[Any], call: CallOptions) -> Reply:
        deadline = call.get("deadline", self._deadline)
        request = _prepare(method, params, deadline, call)
        pool, turn, backoff = self._started_pool(), next(self._turns), pauses(*_RETRY_SECONDS)
        may_have_applied = False
        failure: RefusedError | UnavailableError = UnavailableError("nothing was sent")
        node_failure = None
        try:
            async with asyncio.timeout(deadline), pool.calls_under_way:
                while True:
                    earlier_may_have_applied = may_have_applied
                    try:
                        waiter = pool.pick(turn).send(request)
                    except (RefusedError, UnavailableError) as error:
                        failure = error
                    else:
                        may_have_applied, failure = True, UnavailableError("the node gave no reply")
                        if reply := await waiter:
                            if not (code := reply["errorcode"]):
                                return Reply(reply["data"][0], reply.get("replayed", False))
                            may_have_applied = code >= ErrorCode.OUTCOME_UNKNOWN or (
                                earlier_may_have_applied and code in _BEFORE_LOOKUP
                            )
                            failure = node_failure = _failure_of(code, reply.get("error", ""))
                    if isinstance(failure, RefusedError) or self._is_closed:
                        break
                    turn += 1
                    await asyncio.sleep(next(backoff))
        except TimeoutError:
            pass
        if node_failure not in (None, failure) and isinstance(failure, UnavailableError):
            failure = UnavailableError(f"{failure}; before that: {node_failure}")
        if may_have_applied and request.id is not None:
            raise UnknownOutcomeError(request.id, str(failure))
        raise failure


def _prepare(method: str, params: list[Any], deadline: float, call: CallOptions) -> Request:
    # Python does not check these keywords, and a misspelt option must not be passed over.
    for unknown in call.keys() - CallOptions.__optional_keys__:
        raise TypeError(f"{method} has no option {unknown!r}")
    if method in READ_ONLY_METHODS:
        return Request(method, params)
    request_id = call.get("request_id")
    # A retry that came after its id had expired would run as a new call.
    least = math.ceil(min(deadline + _REMEMBERED_AFTER_DEADLINE, _LONGEST_REQUEST_TTL))
    ttl = call.get("request_ttl", 0 if request_id is None else _DEFAULT_REQUEST_TTL)
    return Request(method, params, request_id, max(ttl, least))


def _failure_of(code: int, message: str) -> RefusedError | UnavailableError:
    can_pass = code in (ErrorCode.UNAVAILABLE, ErrorCode.OUTCOME_UNKNOWN)
    return UnavailableError(message) if can_pass else RefusedError(code, message)
