"""Calls ranknode with nothing but a socket: python3 call.py [HOST [PORT]]"""

import json
import socket
import sys
import uuid
from typing import Any


class CallError(Exception):
    """A reply whose errorcode is not 0. After 8 or 9, send the same request id again."""


class Ranknode:
    def __init__(self, host: str = "127.0.0.1", port: str = "9528") -> None:
        self.socket = socket.create_connection((host, int(port)), timeout=10)
        self.replies = self.socket.makefile("rb")

    def call(self, method: str, *params: object, request_id: str | None = None) -> Any:
        request = {"func_name": method, "params": params, "request_id": request_id}
        self.socket.sendall(json.dumps(request).encode() + b"\n")
        reply = json.loads(self.replies.readline())
        if reply["errorcode"] != 0:
            raise CallError(reply["errorcode"], reply["error"])
        return reply["data"][0]


if __name__ == "__main__":
    node = Ranknode(*sys.argv[1:])
    node.call("AddPlayerExp", 4, 141, request_id=uuid.uuid4().hex)
    for player in node.call("GetPlayerByLvRank", 0, 10):
        print(player["lv"], player["player_name"])
