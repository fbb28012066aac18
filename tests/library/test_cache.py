"""The cache's contract, in process and on Redis."""

import asyncio

import pytest

from rag import cache as module
from rag.cache import MemoryCache, RedisCache
from rag.errors import PolicybotError


@pytest.fixture
async def on_redis(redis, monkeypatch):
    monkeypatch.setattr(module, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(module, "TIMEOUT_SECONDS", 10)
    caches = [RedisCache(redis.url), RedisCache(redis.url)]
    yield caches
    for each in caches:
        await each.close()


@pytest.fixture(params=["memory", "redis"])
def cache(request):
    return MemoryCache() if request.param == "memory" else request.getfixturevalue("on_redis")[0]


async def test_values_and_counts_last_as_long_as_asked(cache):
    await cache.set("long", "£25 → £30", 60)
    await cache.set("short", "gone", 0.05)
    await cache.count("short", 0.05)
    await asyncio.sleep(0.1)

    assert [await cache.get(key) for key in ("long", "short", "never")] == ["£25 → £30", None, None]
    assert await cache.count("short", 60) == 1


async def test_counts_are_exact_under_load_and_outlast_a_clear(cache):
    await cache.set("ann", "a value under a counter's key", 60)
    assert sorted(await asyncio.gather(*(cache.count("ann", 60) for _ in range(120)))) == list(range(1, 121))
    await cache.clear()

    assert (await cache.get("ann"), await cache.count("ann", 60)) == (None, 121)


async def test_a_full_memory_cache_drops_the_least_recently_used():
    cache = MemoryCache(max_characters=25)
    for key in "ab":
        await cache.set(key, "x" * 10, 60)
    await cache.get("a")
    await cache.set("c", "x" * 10, 60)

    assert [key for key in "abc" if await cache.get(key)] == ["a", "c"]


async def test_processes_share_redis_and_carry_on_without_it(redis, on_redis):
    one, other = on_redis
    await one.set("key", "shared", 60)
    assert await other.get("key") == "shared"

    redis.stop()
    await one.set("key", "own", 60)
    assert (await one.get("key"), await other.get("key"), await one.reachable()) == ("own", None, False)
    assert [await one.count("ann", 60) for _ in range(2)] == [1, 2]

    await one.clear()
    redis.start()
    await other.set("key", "from before the clear could be done", 60)
    assert await one.reachable() and await other.get("key") is None


def test_a_bad_url_is_named_without_its_password():
    with pytest.raises(PolicybotError, match="REDIS_URL") as error:
        RedisCache("http://:secret@127.0.0.1")
    assert "secret" not in str(error.value)
