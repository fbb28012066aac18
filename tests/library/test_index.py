"""The index's contract: embedded, on qdrant-client's local mode, and on a server where one is named."""

import os
from secrets import token_hex

import numpy as np
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from qdrant_client import AsyncQdrantClient

from rag.errors import PolicybotError, Unavailable
from rag.library.index.base import Point, index_name
from rag.library.index.embedded import EmbeddedIndex
from rag.library.index.keywords import passage_keywords, query_keywords
from rag.library.index.server import ServerIndex, connect
from rag.library.options import LibraryOptions
from tests.support.servers import free_port

SERVER = os.environ.get("POLICYBOT_TEST_QDRANT_URL") or os.environ.get("QDRANT_URL")
AXES = np.eye(4, dtype=np.float32)

pytestmark = pytest.mark.filterwarnings("ignore:.*local", "ignore:.*Local")


@pytest.fixture(params=["embedded", "local", *(["server"] if SERVER else [])])
async def open_index(request, tmp_path):
    """Opens one library's index for an embedder of some name."""
    options, library = LibraryOptions(QDRANT_URL=SERVER), token_hex(4)
    local, opened = AsyncQdrantClient(location=":memory:"), []

    def opener(embedder="one"):
        name = index_name(library, embedder)
        if request.param == "embedded":
            opened.append(EmbeddedIndex(tmp_path, name, lambda: 4))
        else:
            opened.append(
                ServerIndex(local if request.param == "local" else connect(options), name, lambda: 4, options)
            )
        return opened[-1]

    yield opener
    await opener("none").discard_unused()
    for index in opened:
        await index.close()


def point(entry, number, text, axis=None):
    return Point(entry, number, passage_keywords(text), None if axis is None else AXES[axis])


async def search(index, text, entries, axis=0, limit=5):
    found = await index.search(AXES[axis], query_keywords(text), entries, limit)
    return [[(match.entry, match.number) for match in matches] for matches in found]


async def test_both_searches_keep_to_the_entries_asked_for(open_index):
    index = open_index()
    assert await index.counts() == {}
    await index.add([point("a", 0, "annual leave", 0), point("a", 1, "sick pay", 1), point("b", 0, "sick leave", 1)])

    assert await search(index, "sickness and sick", ["a"], axis=1) == [[("a", 1), ("a", 0)], [("a", 1)]]
    assert await search(index, "leaves", ["a", "b"], limit=1) in ([[("a", 0)], [(key, 0)]] for key in "ab")
    assert await search(index, "leave", []) == await search(index, "leave", ["unknown"]) == [[], []]
    assert await search(index, "the", ["b"]) == [[("b", 0)], []]


async def test_other_entries_do_not_move_a_keyword_score(open_index):
    index = open_index()
    await index.add([point("open", 0, "merger news", 0), point("open", 1, "canteen menu", 1)])
    before = await index.search(AXES[0], query_keywords("merger"), ["open"], 1)
    await index.add([point("secret", number, "merger plan", 0) for number in range(9)])

    assert await index.search(AXES[0], query_keywords("merger"), ["open"], 1) == before


async def test_adding_twice_changes_nothing_and_dropping_takes_whole_entries(open_index):
    index = open_index()
    points = [point("a", 0, "leave", 0), point("a", 1, "leave", 0), point("b", 0, "leave", 0)]
    await index.add(points)
    await index.add(points)
    await index.drop([])
    assert await index.counts() == {"a": 2, "b": 1}

    await index.drop(["a", "unknown"])
    await index.flush()
    await index.compact()
    assert await index.counts() == {"b": 1}
    assert await search(index, "leave", ["a", "b"]) == [[("b", 0)]] * 2


async def test_identifiers_are_found_however_they_are_written(open_index):
    index = open_index()
    texts = ["Grade O-3 pay", "Grade O-2 step 3", "Ask IT for help", "Clause 9.02", "Clause 2.09", "Up to 1,500"]
    await index.add([point("a", number, text) for number, text in enumerate(texts)])

    for query, number in (("o3", 0), ("O-3", 0), ("O 03", 0), ("Who is in IT?", 2), ("9.02", 3), ("1500", 5)):
        dense, keyword = await search(index, query, ["a"])
        assert (dense, keyword[0]) == ([], ("a", number)), query
    assert await search(index, "is it", ["a"]) == [[], []]


async def test_another_embedder_has_an_index_of_its_own(open_index):
    old, new = open_index("old"), open_index("new")
    await old.add([point("a", 0, "leave", 0)])
    assert await new.counts() == {}

    if not old.shared:
        await old.close()
    await new.discard_unused()
    assert await open_index("old").counts() == {}


async def test_a_server_that_is_down_is_unavailable():
    options = LibraryOptions(QDRANT_URL=f"http://127.0.0.1:{free_port()}")
    index = ServerIndex(connect(options), "policybot-a-b", lambda: 4, options)
    for call in (index.counts(), index.add([point("a", 0, "leave")]), search(index, "leave", ["a"]), index.drop(["a"])):
        with pytest.raises(Unavailable, match="Qdrant"):
            await call
    await index.close()


@pytest.mark.parametrize(("version", "is_usable"), [("1.9.7", False), ("1.18.3", False), ("1.19.0-dev", True)])
async def test_a_server_is_checked_by_its_version_without_reading_its_points(version, is_usable):
    asked = []

    async def answer(request):
        asked.append(request.path)
        return web.json_response({"title": "qdrant", "version": version, "result": {"exists": True}})

    async with RawTestServer(answer, host="127.0.0.1") as server:
        options = LibraryOptions(QDRANT_URL=f"http://127.0.0.1:{server.port}")
        index = ServerIndex(connect(options), "policybot-a-b", lambda: 4, options)
        if is_usable:
            await index.check()
            assert asked == ["/", "/collections/policybot-a-b/exists"]
        else:
            for call in (index.check, index.counts):
                with pytest.raises(Unavailable, match=f"{version}.*1.19 or later"):
                    await call()
        await index.close()


@pytest.mark.parametrize(
    ("url", "port"), [("https://localhost", 443), ("https://localhost:6333", 6333), ("http://localhost", 6333)]
)
def test_a_secure_url_keeps_its_own_port(url, port):
    assert connect(LibraryOptions(QDRANT_URL=url)).http.client.host.endswith(f"://localhost:{port}")


@pytest.mark.parametrize("url", ["ftp://127.0.0.1", "http://127.0.0.1:port"])
def test_a_bad_url_is_named(url):
    with pytest.raises(PolicybotError, match="QDRANT_URL"):
        connect(LibraryOptions(QDRANT_URL=url))
