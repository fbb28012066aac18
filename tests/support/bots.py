"""The real `policybot` command, in processes of its own."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager

import aiohttp

from tests.support.servers import free_port
from tests.support.waiting import until

POLICYBOT = [sys.executable, "-c", "from bot.cli.main import main; main()"]


async def policybot(*arguments, environment=os.environ):
    """What a command printed. It must succeed."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*POLICYBOT, *arguments, env=environment, stdout=pipe, stderr=pipe)
    output, errors = await process.communicate()
    assert process.returncode == 0, errors.decode()
    return output.decode()


class Bot:
    def __init__(self, process, port):
        self.process = process
        self.port = port

    async def is_ready(self):
        assert self.process.returncode is None, "the bot has exited"
        try:
            async with aiohttp.request("GET", f"http://127.0.0.1:{self.port}/readyz") as response:
                return response.status == 200
        except aiohttp.ClientError:
            return False

    async def ready(self):
        await until(self.is_ready, seconds=300)

    async def kill(self):
        if self.process.returncode is None:
            self.process.kill()
            await self.process.wait()

    async def terminate(self):
        self.process.terminate()
        return await self.process.wait()


@asynccontextmanager
async def running_bot(environment, command="serve", **how):
    """Started, but not yet ready."""
    port = free_port()
    process = await asyncio.create_subprocess_exec(*POLICYBOT, command, "--port", str(port), env=environment, **how)
    bot = Bot(process, port)
    try:
        yield bot
    finally:
        await bot.kill()
