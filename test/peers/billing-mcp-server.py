"""An MCP server of the Python SDK. Its argument is `stdio`, `http` or `noisy`."""

import socket
import sys
from typing import Literal

import uvicorn
from mcp.server.fastmcp import Context, FastMCP
from pydantic import BaseModel

mode = sys.argv[1]
server = FastMCP("billing", log_level="ERROR")


class Price(BaseModel):
    price: float


@server.tool()
async def quote(
    ctx: Context, sku: str, speed: Literal["slow", "fast"] = "slow", note: str | None = ""
) -> Price:
    if mode == "noisy":
        print("quoting", flush=True)
    await ctx.session.send_ping()
    await ctx.info("quoting")
    # The schema allows None, and this does not.
    return Price(price=5 + len(note))


if mode == "http":
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    config = uvicorn.Config(server.streamable_http_app(), log_level="error")
    uvicorn.Server(config).run([listener])
else:
    server.run()
