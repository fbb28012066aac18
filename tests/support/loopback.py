"""What the loopback site and wikis share: a server that notes each request, and fails when it is told to."""

from aiohttp import web
from aiohttp.test_utils import RawTestServer


class Loopback:
    def __init__(self):
        self.requests = []
        self._faults = []

    async def __aenter__(self):
        self._server = RawTestServer(self._handle, host="127.0.0.1")
        await self._server.start_server()
        self.url = f"http://127.0.0.1:{self._server.port}"
        return self

    async def __aexit__(self, *_):
        await self._server.close()

    def fail(self, part, status, times=1, **headers):
        """Answer the next requests whose path and query hold `part` with this status."""
        headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
        self._faults += [(part, status, headers)] * times

    def mend(self):
        self._faults.clear()

    def asked(self, part=""):
        """Since the last call."""
        requests, self.requests = self.requests, []
        return [request.raw_path for request in requests if part in request.raw_path]

    async def answer(self, request):
        raise NotImplementedError

    def failure(self, status, headers):
        return web.Response(status=status, headers=headers)

    async def _handle(self, request):
        self.requests.append(request)
        if fault := next((each for each in self._faults if each[0] in request.raw_path), None):
            self._faults.remove(fault)
            return self.failure(*fault[1:])
        return await self.answer(request)


class LoopbackSite(Loopback):
    """`pages` maps a path to HTML, to bytes, or to a function that makes a response."""

    def __init__(self):
        super().__init__()
        self.pages = {}
        self.downloads = []
        self.has_validators = True

    async def answer(self, request):
        page = self.pages.get(request.raw_path)
        if page is None or callable(page):
            return page(request) if page else web.Response(status=404)
        headers = {"ETag": f'"{hash(page)}"'} if self.has_validators else {}
        if headers and request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304)
        self.downloads.append(request.raw_path)
        if isinstance(page, bytes):
            return web.Response(body=page, headers=headers)
        return web.Response(text=page, content_type="text/html", headers=headers)


def redirect(location):
    return lambda request: web.Response(status=302, headers={"Location": location})
