"""The pricing agent, an MCP server."""
from mcp.server.fastmcp import FastMCP
from pydantic import BaseModel

server = FastMCP("pricing")


class Quote(BaseModel):
    cents: int


@server.tool()
def quote(sku: str) -> Quote:
    """The price of one article."""
    return Quote(cents=1990)


if __name__ == "__main__":
    server.run()
