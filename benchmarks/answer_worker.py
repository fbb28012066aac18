"""Answers a question a line, and prints what each cost. It runs on any checkout, so it uses only what 0.1.0 had."""

import asyncio
import json
import sys
import time

from bot.cli.asking import Asked, answer, get_ready
from bot.settings import load_settings
from bot.wiring import open_services


async def main() -> None:
    async with open_services(load_settings()) as services:
        await get_ready(services)
        print("ready", flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            asked, wall, cpu = Asked.model_validate_json(line), time.perf_counter(), time.process_time()
            await answer(services, asked, use_cache=False)
            print(json.dumps([time.perf_counter() - wall, time.process_time() - cpu]), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
