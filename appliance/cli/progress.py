"""Progress bars, on standard error."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import rich.progress
from rich.console import Console

from appliance.lab.progress import Item, Progress


@contextmanager
def bars() -> Iterator[Progress]:
    """In a log, where nothing can be redrawn, each task gets a line as it starts."""
    console = Console(stderr=True)
    with rich.progress.Progress(console=console, disable=not console.is_terminal) as display:

        def track(items: Sequence[Item], task: str, /) -> Iterator[Item]:
            if not console.is_terminal:
                console.print(f"{task} ({len(items):,})", highlight=False)
            bar = display.add_task(task, total=len(items))
            for item in items:
                yield item
                display.advance(bar)
            display.remove_task(bar)

        yield track
