"""Chunks as a COGX archive: the one thing that Cognee's server indexes without an LLM."""

import io
import json
import tarfile
import uuid
from collections.abc import Iterator, Sequence

from memsieve.cognee.client import Document
from memsieve.text.passages import passages


def chunk_archive(dataset: str, documents: Sequence[Document]) -> bytes:
    nodes = (json.dumps(node) for document in documents for node in _chunks(dataset, document))
    members = {
        "manifest.json": json.dumps({"cogx_version": "0.2", "source_system": "memsieve"}),
        "nodes.jsonl": "\n".join(nodes),
    }
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content := text.encode())
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def _chunks(dataset: str, document: Document) -> Iterator[dict[str, object]]:
    text = document.text or ""
    for number, (start, stop) in enumerate(passages(text)):
        yield {
            "id": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{dataset} {document.name} {number}")),
            "type": "DocumentChunk",
            "text": text[start:stop],
            "document_name": document.name,
            "chunk_index": number,
            "metadata": {"index_fields": ["text"]},
        }
