"""A server on the official Python SDK, which offers what offer.mjs does."""

import asyncio
import socket
import sys

import uvicorn
from mcp.server.fastmcp import Context, FastMCP
from mcp.types import ToolAnnotations
from pydantic import BaseModel

server = FastMCP("python", log_level="WARNING")
read_only = ToolAnnotations(readOnlyHint=True)


class Sum(BaseModel):
    sum: float


@server.tool(annotations=read_only, structured_output=False)
def echo(message: str) -> str:
    """Returns the message"""
    return message


@server.tool(annotations=read_only)
def add(a: float, b: float) -> Sum:
    """Adds two numbers"""
    return Sum(sum=a + b)


@server.tool(annotations=read_only, structured_output=False)
async def count(context: Context, to: int = 3, delayMs: int = 10) -> str:
    """Counts, and reports its progress"""
    for progress in range(1, to + 1):
        await context.report_progress(progress, to)
        await asyncio.sleep(delayMs / 1000)
    return f"Counted to {to}"


@server.resource("note://hello")
def hello() -> str:
    return "Hello"


@server.resource("note://by-name/{name}")
def by_name(name: str) -> str:
    return f"Hello, {name}"


@server.prompt()
def greet(name: str) -> str:
    """Greets someone"""
    return f"Greet {name}"


if sys.argv[1] == "stdio":
    server.run()
else:
    app = server.streamable_http_app() if sys.argv[1] == "http" else server.sse_app()
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"listening on {listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
