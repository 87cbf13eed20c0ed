"""Running the pages' work in other processes, so that it can be stopped and cannot harm the server.

Each game has a worker for each view, which keeps what it has compiled and solved.
"""

import asyncio
import contextlib
import json
import secrets
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import psutil

Message = dict[str, Any]
_MOST_IDLE, _MOST_WAITING, _MOST_KEPT, _LONGEST_LINE = 4, 16, 200, 2**26
_PATIENCE = 0.5
"""For so many seconds a request waits for its answer, before it gets the progress instead."""
_ENDED = (
    "The work ended before it had an answer, most likely for want of memory. Choose fewer players "
    "or smaller numbers."
)


class _Worker:
    """This is one process, which is started when it is first needed."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._turn, self.jobs = asyncio.Lock(), 0
        self._memory: Any = None
        """A view gets this back the next time, even if the process has been stopped."""

    async def answer(self, task: Message, tell: Callable[[Message], None]) -> Message:
        async with self._turn:
            try:
                found = await self._exchange(task | {"memory": self._memory}, tell)
            except (ConnectionError, json.JSONDecodeError):
                await self.stop()
                return {"problem": _ENDED}
            except asyncio.CancelledError:
                await self.stop()
                raise
            self._memory = found.pop("memory", self._memory)
            return found

    async def _exchange(self, task: Message, tell: Callable[[Message], None]) -> Message:
        if not self._process or self._process.returncode is not None:
            command, pipe = ["-P", "-m", "oddsmith._app.worker"], asyncio.subprocess.PIPE
            self._process = await asyncio.create_subprocess_exec(
                sys.executable, *command, stdin=pipe, stdout=pipe, limit=_LONGEST_LINE
            )
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(json.dumps(task).encode() + b"\n")
        await self._process.stdin.drain()
        while "stage" in (message := json.loads(await self._process.stdout.readline())):
            tell(message)
        return message

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process and process.returncode is None:
            with contextlib.suppress(psutil.Error):
                own = psutil.Process(process.pid)
                for one in (*own.children(recursive=True), own):
                    one.kill()
            await process.wait()


@dataclass
class _Job:
    work: "asyncio.Task[Message]" = field(init=False)
    progress: Message = field(default_factory=lambda: {"stage": "Working", "share": None})


class Jobs:
    """These are all the workers, and the work that pages are waiting for."""

    def __init__(self) -> None:
        self._workers: dict[tuple[str, str], _Worker] = {}
        """These are kept by game and view, with the last used at the end."""
        self._jobs: dict[str, _Job] = {}

    async def start(self, task: Message) -> Message:
        """Begin a task, and return what `follow` does."""
        if sum(one.jobs for one in self._workers.values()) >= _MOST_WAITING:
            return {"problem": "Too much work is waiting. Stop some, or try again in a moment."}
        key = task["game"], task["view"]
        worker = self._workers[key] = self._workers.pop(key, _Worker())
        job = self._jobs[name := secrets.token_hex(8)] = _Job()
        worker.jobs += 1
        job.work = asyncio.create_task(worker.answer(task, job.progress.update))
        job.work.add_done_callback(lambda _: setattr(worker, "jobs", worker.jobs - 1))
        for old in [*self._jobs][:-_MOST_KEPT]:
            if self._jobs[old].work.done():
                del self._jobs[old]
        for idle in [one for one in self._workers.values() if not one.jobs][:-_MOST_IDLE]:
            if not idle.jobs:
                await idle.stop()
        return await self.follow(name)

    async def follow(self, name: str) -> Message:
        """Return a job's answer if it comes soon, or else its name and its progress."""
        if not (job := self._jobs.get(name)):
            return {"problem": "That work is no longer known, as the server has started again."}
        await asyncio.wait([job.work], timeout=_PATIENCE)
        if not job.work.done():
            return {"job": name, **job.progress}
        return {"is_stopped": True} if job.work.cancelled() else job.work.result()

    def stop(self, name: str) -> None:
        """Stop a job, if it is still running."""
        if job := self._jobs.get(name):
            job.work.cancel()

    async def close(self) -> None:
        """Stop all the workers."""
        for worker in self._workers.values():
            await worker.stop()
