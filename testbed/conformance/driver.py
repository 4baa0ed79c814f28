#!/usr/bin/env python3
"""The Python client's program for the conformance suite. testbed/src/driver.rs describes what it
does. It uses the blocking client, or with ASYNCIO set, the one for asyncio."""

import asyncio
import atexit
import gc
import inspect
import itertools
import os
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, aclosing, closing
from datetime import datetime
from unittest import TestCase
from zoneinfo import ZoneInfo

import ranknode
from ranknode import calls
from ranknode.types import CartItem, Reward


async def done(result):
    """Lets one scenario serve both clients."""
    return await result if inspect.isawaitable(result) else result


def show(*values):
    print(
        *(str(value).lower() if isinstance(value, bool) else value for value in values), flush=True
    )


def describe(error):
    match error:
        case ranknode.RefusedError(code=code):
            return f"refused {code}"
        case ranknode.UnknownOutcomeError(request_id=request_id):
            return f"unknown {request_id} because {error}"
        case ranknode.UnavailableError():
            return f"unavailable: {error}"


async def reserve(client, good, request_id=None):
    deadline = int(os.environ["DEADLINE_MS"]) / 1000
    options = {"request_id": request_id, "request_ttl": int(os.environ["REQUEST_TTL"])}
    reply = await done(client.call("Reserve", good, 1, deadline=deadline, **options))
    show("sold", reply.value, reply.replayed)


async def trade(client, good, workers):
    workers = range(int(workers))
    end = asyncio.ensure_future(asyncio.to_thread(sys.stdin.read))

    def orders(worker):
        for order in itertools.takewhile(lambda _: not end.done(), itertools.count()):
            yield client.reserve(good, 1, user_id=f"{worker}-{order}")

    async def buy(worker):
        if isinstance(client, ranknode.AsyncClient):
            return sum([await order for order in orders(worker)])
        return await asyncio.wrap_future(threads.submit(sum, orders(worker)))

    with ThreadPoolExecutor(len(workers)) as threads:
        show(sum(await asyncio.gather(*map(buy, workers))))


async def tour(client):
    player = await done(client.set_player(76561198000000001, "玩家", online=False))
    missing = await done(client.get_player(404))
    show(player.player_id, player.player_name, player.online, missing is None)
    end, rewards = datetime.fromisoformat("2100-01-01T08:00+08:00"), [Reward(to_rank=3, amount=50)]
    board = await done(
        client.create_board("cup", order="asc", keep=0, ends_at=end, rewards=rewards)
    )
    show(board.order, board.keep, int(board.ends_at.timestamp()), board.rewards[0].amount)
    board = await done(client.update_board("cup", ends_at=ranknode.REMOVE, rewards=None))
    entry = await done(client.submit_score("cup", "ann", -7, metadata=0))
    show(
        board.ends_at is None,
        len(board.rewards),
        entry.score,
        entry.metadata,
        entry.subscore is None,
    )
    await done(client.set_stock("sword", 5))
    cart = await done(client.hold_cart("c1", [CartItem("sword", 2)]))
    show(cart.state, cart.items[0].quantity, len((await done(client.get_ranks("cup", []))).entries))
    check, exp = TestCase(), calls.gain_exp(player.player_id, 150)
    sword = calls.reserve("sword", 1, user_id="ann")
    sold, gain, _ = await done(client.atomic(sword, exp, calls.add_stock("sword", 1)))
    with check.assertRaises(ranknode.RefusedError) as refusal:
        await done(client.atomic(exp, calls.reserve("sword", 99)))
    player = await done(client.run(calls.get_player(player.player_id)))
    show(sold, gain.player.player_id, describe(refusal.exception), player.exp)
    await done(client.credit("ann", "coins", 2**53 - 1, reason="top-up"))
    envelope = await done(client.send_envelope("e", "ann", "coins", 90, 3, split="equal"))
    balances = await done(client.get_balances("ann", ["coins", "gems"]))
    show(envelope.currency, balances["coins"], balances["gems"])
    with check.assertRaises(TypeError):
        await done(client.atomic([exp, exp]))
    with check.assertRaises(ranknode.RefusedError) as refusal:
        await done(client.set_player(1, "x" * (17 << 20)))
    show(describe(refusal.exception))
    with check.assertRaises(TypeError):
        await done(client.reserve("sword", 1, requestId="o-1"))
    winter = datetime(2031, 1, 1, tzinfo=ZoneInfo("Europe/London"))
    with check.assertRaisesRegex(ranknode.RefusedError, "give a timezone"):
        await done(client.create_board("local", period="daily", starts_at=winter))
    for wrong in [{"tls": "ca.pem"}, {"consul_service": "eu"}, {"consul": "localhost:1?dc=eu"}]:
        check.assertRaises((TypeError, ValueError), type(client), **wrong)
    if isinstance(client, ranknode.Client):
        with check.assertRaisesRegex(RuntimeError, "within pipeline"):
            client.pipeline(lambda _: [client.ping()])
        sold, refused = client.pipeline(lambda calls: [calls.reserve("sword", n) for n in (1, 1.5)])
        check.assertEqual((sold, refused.code), (1, ranknode.ErrorCode.PARAMETER_NOT_MATCH))
    else:
        await asyncio.gather(*(client.ping() for _ in range(20_000)))


async def follow(client, count, cursor=None):
    feed = client.events(cursor)
    is_async = inspect.isasyncgen(feed)
    async with AsyncExitStack() as stack:
        await done(
            stack.enter_async_context(aclosing(feed))
            if is_async
            else stack.enter_context(closing(feed))
        )
        for _ in range(int(count)):
            event, cursor = await anext(feed) if is_async else next(feed)
            show(event.amount)
    show(cursor)


def new_client():
    nodes, authorities = os.environ["NODES"].split(), os.environ.get("CA_FILE")
    return (ranknode.AsyncClient if "ASYNCIO" in os.environ else ranknode.Client)(
        *nodes,
        consul=not nodes,
        consul_service=os.environ.get("SERVICE"),
        token=os.environ.get("TOKEN"),
        tls=bool(authorities) and ssl.create_default_context(cafile=authorities),
        patience=int(os.environ["PATIENCE_MS"]) / 1000,
        deadline=60,
    )


async def abandon(count):
    first = new_client()
    for _ in range(int(count)):
        await done(new_client().get_level_curve())
    gc.collect()
    await asyncio.to_thread(sys.stdin.read)
    await done(first.ping())
    show(0)


def fork(good):
    client, runner = new_client(), asyncio.Runner()
    runner.run(done(client.ping()))
    # The first child goes on with its parent's loop, and the others start loops of their own.
    for run in (runner.run, asyncio.run, asyncio.run):
        if os.fork() == 0:
            show(run(done(client.reserve(good, 1))))
            sys.exit() if isinstance(client, ranknode.Client) else os._exit(0)
        assert os.wait()[1] == 0

    async def ping():
        assert await done(client.call("Ping", deadline=5))

    async def ping_after_a_shutdown():
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()
        await ping()

    runner.run(ping())
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: asyncio.run(ping()), range(8)))
    runner.run(ping_after_a_shutdown())
    runner.close()


async def main(task, *words):
    run = {"reserve": reserve, "trade": trade, "tour": tour, "follow": follow}[task]
    try:
        async with AsyncExitStack() as stack:
            client = new_client()
            is_async = isinstance(client, ranknode.AsyncClient)
            await done((stack.enter_async_context if is_async else stack.enter_context)(client))
            await run(client, *words)
    except ranknode.RanknodeError as error:
        if task != "reserve":
            raise
        show(describe(error))


match sys.argv[1:]:
    case ["fork", good]:
        fork(good)
    case ["abandon", count] if "ASYNCIO" in os.environ:
        asyncio.run(abandon(count))
    case ["abandon", count]:
        # A handler that is older than the client runs last, and a feed is left unfinished.
        atexit.register(lambda: (last.ping(), last.close()))
        asyncio.run(abandon(count))
        last, feed = new_client(), new_client().events()
        next(feed)
    case words:
        asyncio.run(main(*words))
