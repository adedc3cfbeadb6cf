"""Tags together the short requests that arrive together: most of a sentence's cost is the call."""

import asyncio
from functools import cached_property

from sensebeam.api import SenseTagger, Word


class _Batch:
    def __init__(self, tagger: SenseTagger) -> None:
        self._tagger = tagger
        self.texts: list[str] = []

    @cached_property
    def words(self) -> list[list[Word]]:
        return list(self._tagger.pipe(self.texts))


class Batcher:
    def __init__(self, tagger: SenseTagger) -> None:
        self._tagger, self._open = tagger, _Batch(tagger)

    async def pipe(self, texts: list[str]) -> list[list[Word]]:
        """As the tagger's, on the event loop, but `doc_id` counts other requests' texts too."""
        batch, first = self._open, len(self._open.texts)
        batch.texts += texts
        await asyncio.sleep(0)  # the requests that are ready join; none is waited for
        if batch is self._open:
            self._open = _Batch(self._tagger)
        return batch.words[first : first + len(texts)]
