"""Judges programs side by side from an event loop. Every call has such a twin."""

import asyncio

import judged


async def main() -> None:
    calls = [judged.judge_async(f"print(int(input()) * {factor})", [("21", "42")]) for factor in (1, 2, 3)]
    print(*(result.verdict for result in await asyncio.gather(*calls)))


asyncio.run(main())
