"""What a transcript holds beyond the place where its last import stopped."""

from collections.abc import Callable, Iterator

from memsieve.capture.formats.transcripts import Transcript
from memsieve.capture.formats.transcripts.steps import Record
from memsieve.capture.transcripts.place import Place, digest_of, size_of

_BATCH_RECORDS = 400


class Unread:
    def __init__(self, transcript: Transcript, last: Place, hashed: Callable[[str], str]) -> None:
        self._transcript, self._hashed = transcript, hashed
        self.size = size_of(transcript.path)
        self._digest = digest_of(transcript.path, self.size, hashed)
        self.is_from_start = not self._goes_on_from(last)
        """The file is new, rewritten or cut: events are then recognised one by one."""
        self._last = Place() if self.is_from_start else last

    def batches(self, most_chars: int) -> Iterator[tuple[list[Record], Place]]:
        """Each with the place that it reaches."""
        if self._last.is_end and self._last.size == self.size:
            return
        batch: list[Record] = []
        offset, chars, is_end = self._last.offset, 0, True
        for record in self._transcript.records(offset):
            is_end = not record.problem or record.end > offset
            offset, chars = record.end, chars + len(record.text)
            batch.append(record)
            if len(batch) >= _BATCH_RECORDS or chars >= most_chars:
                yield batch, self._place(offset, is_end=False)
                batch, chars = [], 0
        yield batch, self._place(offset, is_end=is_end)

    def _goes_on_from(self, last: Place) -> bool:
        if last.size == self.size:
            return last.digest == self._digest
        if last.size > self.size or self._transcript.is_document:
            return False
        return last.digest == digest_of(self._transcript.path, last.size, self._hashed)

    def _place(self, offset: int, *, is_end: bool) -> Place:
        path = self._transcript.path
        if (size := size_of(path)) != self.size:
            # What was read must lie within the digest, and more may have come since.
            self.size, self._digest, is_end = size, digest_of(path, size, self._hashed), False
        return Place(offset, size, self._digest, is_end)
