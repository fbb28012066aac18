"""Notion's API on loopback, in the shapes of version 2026-03-11."""

from datetime import timedelta
from uuid import uuid4

from aiohttp import web

from rag.library.records import now
from tests.support.loopback import Loopback, LoopbackSite

TOKEN = "ntn_swordfish"
A_PAGE = 2
CODES = {400: "validation_error", 401: "unauthorized", 404: "object_not_found", 429: "rate_limited"}


def rich(text, **annotations):
    return [{"type": "text", "plain_text": text, "href": None, "annotations": annotations}]


def minute(ago):
    return f"{now() - timedelta(minutes=ago):%Y-%m-%dT%H:%M}:00.000Z"


class LoopbackNotion(Loopback):
    def __init__(self, store: LoopbackSite):
        super().__init__()
        self.store = store
        self.objects, self.blocks, self.children, self.rows = {}, {}, {}, {}
        self.unshared = set()
        self.is_query_cut = False

    @property
    def settings(self):
        return {"notion_token": TOKEN, "notion_api_url": self.url}

    def block(self, parent, kind, text=None, key=None, **content):
        block = {"object": "block", "id": key or str(uuid4()), "type": kind, "last_edited_time": minute(60)}
        block[kind] = content | ({"rich_text": rich(text)} if text else {})
        self.blocks[block["id"]] = block
        self.children.setdefault(parent, []).append(block["id"])
        return block["id"]

    def page(self, title, text=None, parent=None, **properties):
        key = str(uuid4())
        properties = {name: {"type": kind, kind: value} for name, (kind, value) in properties.items()}
        properties["Name"] = {"type": "title", "title": rich(title)}
        self.objects[key] = {"object": "page", "id": key, "last_edited_time": minute(60), "properties": properties}
        if parent in self.rows:
            self.rows[parent].append(key)
        elif parent:
            self.block(parent, "child_page", key=key, title=title)
        if text:
            self.block(key, "paragraph", text)
        return key

    def database(self, title, parent):
        """Its one data source has its id, after "s"."""
        key = self.block(parent, "child_database", title=title)
        self.objects[key] = {"object": "database", "id": key, "title": rich(title), "data_sources": [{"id": f"s{key}"}]}
        self.rows[key] = []
        return key

    def attach(self, page, name, data):
        path = f"/{uuid4()}/{name}"
        self.store.pages[f"{path}?signed"] = data
        return self.block(page, "file", type="file", name=name, file={"url": f"{self.store.url}{path}?signed"})

    def edit(self, page, text, minutes_ago=0):
        self.blocks[self.children[page][0]]["paragraph"]["rich_text"] = rich(text)
        self.objects[page]["last_edited_time"] = minute(minutes_ago)

    def failure(self, status, headers=None):
        error = {"object": "error", "status": status, "code": CODES.get(status, "internal_server_error"), "message": ""}
        return web.json_response(error, status=status, headers=headers)

    async def answer(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self.failure(401)
        assert request.headers["Notion-Version"] == "2026-03-11"
        _, _, kind, given, *rest = request.path.split("/")
        known = (*self.objects, *self.blocks)
        key = next((each for each in known if each.replace("-", "") == given.lstrip("s").replace("-", "")), None)
        if key is None or key in self.unshared:
            return self.failure(404)
        match request.method, kind, rest:
            case "GET", "pages" | "databases", []:
                found = self.objects[key]
                return web.json_response(found) if kind == f"{found['object']}s" else self.failure(400)
            case "GET", "blocks", []:
                return web.json_response(self.blocks[key])
            case "GET", "blocks", ["children"]:
                blocks = [
                    self.blocks[each] | {"has_children": each in self.children} for each in self.children.get(key, [])
                ]
                return self._list(blocks, request.query)
            case "GET", "data_sources", [] if given.startswith("s"):
                return web.json_response({"object": "data_source", "id": given})
            case "POST", "data_sources", ["query"] if given.startswith("s"):
                rows = [self.objects[each] for each in self.rows[key]]
                cut = {"has_more": False, "request_status": {"type": "incomplete"}} if self.is_query_cut else {}
                return self._list(rows, await request.json(), **cut)
        return self.failure(400)

    def _list(self, results, arguments, **more):
        start = int(arguments.get("start_cursor", 0))
        has_more = start + A_PAGE < len(results)
        paging = {"has_more": has_more, "next_cursor": str(start + A_PAGE) if has_more else None}
        return web.json_response({"object": "list", "results": results[start : start + A_PAGE]} | paging | more)
