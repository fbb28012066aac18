"""A worker that takes uploads, and can be made to die by SIGKILL at a chosen step."""

import asyncio
import os
import signal

from bot.settings import Settings
from bot.wiring import open_services
from ingestion.worker import Worker
from tests.support.uploads import upload

# Each step's name, and the method after which the process dies.
STEPS = {
    "claimed": lambda services: (services.jobs, "claim"),
    "read": lambda services: (services.pipeline, "read"),
    "embedded": lambda services: (services.pipeline, "embed"),
    "half indexed": lambda services: (services.library.indexer.index, "add"),
    "indexed": lambda services: (services.library.indexer.index, "flush"),
    "half committed": lambda services: (services.library.contents, "store"),
    "committed": lambda services: (services.pipeline.intake, "commit"),
}


async def take_uploads(services):
    """What became of each job in the queue: its receipt, or the reason that it was given up."""
    results = []

    async def handle(job):
        results.append(await upload(services, job.payload["days"], file_id=job.key, received_at=job.created_at))

    async def give_up(job, reason):
        results.append(reason)

    await Worker(services.jobs, "uploads", handle, give_up).run_until_idle()
    return results


def die_after(step, settings):
    async def work():
        async with open_services(Settings(**settings, second_embedder="none")) as services:
            part, name = STEPS[step](services)
            method = getattr(part, name)

            async def fatal(*arguments, **options):
                await method(*arguments, **options)
                os.kill(os.getpid(), signal.SIGKILL)

            setattr(part, name, fatal)
            await take_uploads(services)

    asyncio.run(work())
