"""Confluence Cloud on loopback, with the traps of the real one: archived pages, relative cursors, own restrictions."""

from base64 import b64encode
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.loopback import Loopback, LoopbackSite, redirect

EMAIL, TOKEN = "bot@example.com", "confluence-swordfish"
GATEWAY = "/ex/confluence/cloud-1"
SPACE_ID = "9001"
A_PAGE = 2


@dataclass
class Content:
    id: str
    title: str
    html: str = ""
    parent: "Content | None" = None
    type: str = "page"
    status: str = "current"
    version: int = 1
    readers: list = field(default_factory=list)
    """Groups. Empty means the space's rights."""
    attachments: dict = field(default_factory=dict)
    """By name, each version's bytes."""

    def edit(self, html):
        self.html, self.version = html, self.version + 1

    @property
    def json(self):
        parent = {"parentId": self.parent and self.parent.id, "parentType": self.parent and self.parent.type}
        return {"id": self.id, "title": self.title, "status": self.status, "version": {"number": self.version}} | parent


class LoopbackConfluence(Loopback):
    settings = {"confluence_email": EMAIL, "confluence_token": TOKEN}

    def __init__(self, media: LoopbackSite):
        super().__init__()
        self.media = media
        self.contents = {}
        self.prefix = ""
        self.cursor_in_header = False

    def add(self, title, html="", parent=None, **details):
        content = Content(str(100 + len(self.contents)), title, html, parent, **details)
        self.contents[content.id] = content
        return content

    async def answer(self, request):
        if request.headers.get("Authorization") != f"Basic {b64encode(f'{EMAIL}:{TOKEN}'.encode()).decode()}":
            return web.Response(status=401)
        if not request.path.startswith(f"{self.prefix}/wiki/"):
            return web.Response(status=404)
        statuses = request.query.getall("status", ["current", "archived"])
        match request.path.removeprefix(f"{self.prefix}/wiki/").split("/"):
            case ["api", "v2", "spaces"]:
                return self._list(request, [{"id": SPACE_ID, "key": "HR"}] if request.query["keys"] == "HR" else [])
            case ["api", "v2", "spaces", space, "pages"] if space == SPACE_ID:
                pages = [each for each in self.contents.values() if each.type == "page" and each.status in statuses]
                return self._list(request, [each.json for each in reversed(pages)])
            case ["api", "v2", kind, key] if (found := self._seen(key)) and kind == f"{found.type}s":
                form = request.query.get("body-format")
                value = found.html if form == "export_view" else '<ac:structured-macro ac:name="table"/>'
                return web.json_response(found.json | {"body": {form: {"value": value}} if form else {}})
            case ["api", "v2", "pages", key, "attachments"] if found := self._seen(key):
                files = [
                    {"id": f"att{n}", "title": name, "version": {"number": len(all_)}, "fileSize": len(all_[-1])}
                    for n, (name, all_) in enumerate(found.attachments.items())
                ]
                return self._list(request, [each | {"downloadLink": "/download/attachments/x"} for each in files])
            case ["rest", "api", "content", key, "restriction", "byOperation", "read"] if found := self._seen(key):
                groups = [{"type": "group", "name": name} for name in found.readers]
                restrictions = {"user": {"results": [], "size": 0}, "group": {"results": groups, "size": len(groups)}}
                return web.json_response({"operation": "read", "restrictions": restrictions})
            case ["rest", "api", "content", key, "child", "attachment", file, "download"] if found := self._seen(key):
                path = f"/{key}/{file}?token=signed"
                self.media.pages[path] = list(found.attachments.values())[int(file.removeprefix("att"))][-1]
                return redirect(self.media.url + path)(request)
            case ["download", *_]:
                return web.Response(status=401)
        return web.Response(status=404)

    def _seen(self, key):
        found = self.contents.get(key)
        return found if found and found.status in ("current", "archived") else None

    def _list(self, request, results):
        start = int(request.query.get("cursor", "at=0").removeprefix("at="))
        reply, headers = {"results": results[start : start + A_PAGE], "_links": {}}, {}
        if start + A_PAGE < len(results):
            following = str(request.rel_url.update_query(cursor=f"at={start + A_PAGE}")).removeprefix(self.prefix)
            if self.cursor_in_header:
                headers["Link"] = f'<{following}>; rel="next"'
            else:
                reply["_links"]["next"] = following
        return web.json_response(reply, headers=headers)
