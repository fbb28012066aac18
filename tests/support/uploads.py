"""Tiny documents, and what a library says about them."""

from rag.library.records import MEMBER, Upload

HR = "slack:HR"


def leave_policy(days, effective=None):
    dated = f"This policy is effective from {effective}.\n\n" if effective else ""
    return f"# Leave policy\n\n{dated}## Annual leave\n\nStaff get {days} days of annual leave.\n".encode()


async def upload(services, data, name="leave.md", **details):
    """`data` may be a number of days, for a leave policy."""
    data = leave_policy(data) if isinstance(data, int) else data
    return await services.pipeline.ingest(Upload(name, data, **{"place": HR, "uploader": "ann"} | details))


async def found(services, audience=MEMBER, today=None, query="annual leave"):
    """All the text that a search turns up."""
    hits = await (await services.library.view(audience, today)).search(query, 50)
    return "\n".join(sorted({hit.chunk.text for hit in hits.dense + hits.keyword}))


async def statuses(services, audience=MEMBER, today=None):
    """Each document's versions, oldest first."""
    documents = await services.library.documents(audience, today)
    return {each.name: [entry.status for entry in reversed(each.history)] for each in documents}


class CountingEmbedder:
    """The real embedder, which notes what it is asked for and can go by another name."""

    def __init__(self, embedder, name=None):
        self.name = name or embedder.name
        self.dimensions = embedder.dimensions
        self.embed_queries = embedder.embed_queries
        self.passages = []
        self._embedder = embedder

    def embed_passages(self, texts):
        self.passages += texts
        return self._embedder.embed_passages(texts)


def write_policies(folder, **days):
    """A leave policy for each name, with that many days. Two underscores in a name make a folder."""
    for name, number in days.items():
        path = folder / f"{name.replace('__', '/')}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(leave_policy(number))
