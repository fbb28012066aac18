"""A company's proxy on loopback. It opens each HTTPS tunnel with a certificate from the company's own authority."""

import asyncio
import ssl
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import trustme

# Still loopback, but nothing listens there: only the proxy, which turns it into 127.0.0.1, can reach such an address.
OUTSIDE = "127.0.0.2"


def outside(url):
    """The address of a plain loopback server, as it is behind the proxy."""
    return url.replace("http://127.0.0.1", f"https://{OUTSIDE}").replace("ws://127.0.0.1", f"wss://{OUTSIDE}")


@dataclass
class Proxy:
    authority: trustme.CA
    url: str = ""
    tunnels: list = field(default_factory=list)
    """The port of each."""

    async def serve(self, reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError):
            method, target, _ = (await reader.readuntil(b"\r\n\r\n")).decode().split(maxsplit=2)
            host, _, port = target.partition(":")
            assert (method, host) == ("CONNECT", OUTSIDE)
            self.tunnels.append(int(port))
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.authority.issue_cert(OUTSIDE).configure_cert(context)
            # Until TLS starts, or the client's first words could be read as plain text.
            writer.transport.pause_reading()
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            await writer.start_tls(context)
            inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", port)
            await asyncio.gather(_relay(reader, inner_writer), _relay(inner_reader, writer))
        writer.close()


async def _relay(reader, writer):
    with suppress(OSError):
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()
    writer.close()


@asynccontextmanager
async def company_proxy():
    proxy = Proxy(trustme.CA())
    server = await asyncio.start_server(proxy.serve, "127.0.0.1", 0)
    proxy.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    try:
        yield proxy
    finally:
        server.close()
