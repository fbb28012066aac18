"""`policybot doctor`."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable
from typing import TYPE_CHECKING

import typer

from bot.checks import Check
from bot.cli.common import out, run
from bot.installation import missing_parts, require
from rag.errors import PolicybotError

if TYPE_CHECKING:
    from bot.settings import Settings
    from bot.wiring import Services
    from ingestion.sources.records import Source
    from rag.encoders.base import Embedder


def doctor() -> None:
    """Check tokens, scopes, models and stores, and say how to mend each."""
    if not run(_report()):
        raise typer.Exit(1)


async def _report() -> bool:
    from bot.cli.showing import plain
    from bot.settings import load_settings

    healthy = True
    async for check in _checks(load_settings()):
        verdict = plain("ok    ", "green") if check.ok else plain("FAIL  ", "red")
        out.print(verdict + plain(f"{check.name}: {check.detail}", "default"), soft_wrap=True)
        if check.remedy:
            out.print(plain(f"      {check.remedy}"), soft_wrap=True)
        healthy &= check.ok
    return healthy


async def _checks(settings: Settings) -> AsyncIterator[Check]:
    from bot.slack.doctor import check_slack
    from bot.wiring import open_services

    try:
        async with open_services(settings) as services:
            yield await _tried("embedder", _embedder(services.embedder))
            yield await _tried("sentence encoder", _embedder(services.sentence_encoder))
            yield await _tried("cross-encoder", _cross_encoder(services))
            yield await _tried("entailment model", _entailment(services))
            for check in await services.checks():
                yield check
            yield await _tried("language model", _model(services))
            for source in await services.sources.all():
                yield await _tried(f"source {source.id}", _source(services, source))
    except PolicybotError as error:
        yield Check("stores", False, str(error))
    for check in [*missing_parts(), *await check_slack(settings), *await _teams(settings)]:
        yield check


async def _teams(settings: Settings) -> list[Check]:
    from bot.teams.doctor import check_teams

    try:
        if settings.wants_teams:
            require("microsoft_teams")
    except PolicybotError as error:
        return [Check("Teams", False, str(error))]
    return await check_teams(settings)


async def _tried(name: str, probe: Awaitable[str]) -> Check:
    """The product's own errors already say how to mend what they report."""
    try:
        return Check(name, True, await probe)
    except PolicybotError as error:
        return Check(name, False, str(error))


async def _embedder(embedder: Embedder) -> str:
    import asyncio

    vectors = await asyncio.to_thread(embedder.embed_queries, ["leave"])
    return f"{embedder.name}, {vectors.shape[1]} dimensions"


async def _cross_encoder(services: Services) -> str:
    import asyncio

    await asyncio.to_thread(services.cross_encoder.score, "leave", ["leave"])
    return services.cross_encoder.name


async def _entailment(services: Services) -> str:
    import asyncio

    await asyncio.to_thread(services.entailment.judge, [("leave", "leave")])
    return services.entailment.name


async def _model(services: Services) -> str:
    if services.model is None:
        return "none, so answers quote and compute; set GOOGLE_API_KEY to have Gemini word them"
    await services.model.check()
    return services.model.name


async def _source(services: Services, source: Source) -> str:
    """As the last sync found it, and whether this machine has what the next one needs."""
    from ingestion.sources.kinds import connect

    standing = f"{source.kind} {source.location}: {await services.sources.standing(source)}"
    try:
        await connect(source, services.settings).aclose()
    except PolicybotError as error:
        raise PolicybotError(f"{standing}. {error}") from None
    if source.error:
        raise PolicybotError(f"{standing}. {source.error}")
    return standing
