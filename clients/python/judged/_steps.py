"""Lets one body of code serve blocking and async callers.

That code is a generator. It yields a Step wherever it must wait, and is sent the step's outcome. All else
that it yields is for the caller. Its sockets belong to no event loop, so they outlast any.
"""

from __future__ import annotations

import asyncio
import selectors
import socket
import time
from abc import ABC, abstractmethod
from contextlib import closing
from dataclasses import dataclass
from typing import Any, AsyncGenerator, Generator, TypeVar, Union

T = TypeVar("T")

# select() fails on descriptors above 1023, and epoll would need one of its own.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Step(ABC):
    @abstractmethod
    def block(self) -> object: ...

    @abstractmethod
    async def wait(self) -> object: ...


Steps = Generator[Step, Any, T]
Stream = Generator[Union[Step, T], Any, None]


@dataclass
class Pause(Step):
    seconds: float

    def block(self) -> None:
        time.sleep(self.seconds)

    async def wait(self) -> None:
        await asyncio.sleep(self.seconds)


@dataclass
class Ready(Step):
    """Its outcome is whether the socket became ready in time."""

    descriptor: int
    to_write: bool
    seconds: float

    def block(self) -> bool:
        with _Selector() as selector:
            event = selectors.EVENT_WRITE if self.to_write else selectors.EVENT_READ
            selector.register(self.descriptor, event)
            return bool(selector.select(self.seconds))

    async def wait(self) -> bool:
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[bool] = loop.create_future()

        def settle(ready: bool) -> None:
            if not outcome.done():
                outcome.set_result(ready)

        (loop.add_writer if self.to_write else loop.add_reader)(self.descriptor, settle, True)
        timer = loop.call_later(self.seconds, settle, False)
        try:
            return await outcome
        finally:
            timer.cancel()
            (loop.remove_writer if self.to_write else loop.remove_reader)(self.descriptor)


@dataclass
class Resolve(Step):
    """Its outcome is that of getaddrinfo, or its error."""

    host: str
    port: int

    def block(self) -> object:
        try:
            return socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
        except socket.gaierror as error:
            return error

    async def wait(self) -> object:
        return await asyncio.get_running_loop().run_in_executor(None, self.block)


def blocking(stream: Stream[T]) -> Generator[T, None, None]:
    with closing(stream):
        outcome = None
        while True:
            try:
                item = stream.send(outcome)
            except StopIteration:
                return
            outcome = item.block() if isinstance(item, Step) else (yield item)


async def awaiting(stream: Stream[T]) -> AsyncGenerator[T, None]:
    with closing(stream):
        outcome = None
        while True:
            try:
                item = stream.send(outcome)
            except StopIteration:
                return
            outcome = await item.wait() if isinstance(item, Step) else (yield item)
