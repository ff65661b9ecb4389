"""What the store knows of its mirror, whether or not this process has Cognee configured."""

from memsieve.firewall.gate import Firewall
from memsieve.store.store import Store


def namespaces_of(firewall: Firewall) -> list[str]:
    caller = firewall.caller
    return sorted({caller.namespace, *(firewall.store.namespaces() if caller.local else ())})


def mirrored_namespaces(firewall: Firewall) -> list[str]:
    return [name for name in namespaces_of(firewall) if _is_mirrored(firewall.store, name)]


def mirror_anew(firewall: Firewall, restored: Store) -> list[str]:
    """Cognee holds what came after the backup, of which the backup's ledger knows nothing."""
    mirrored = {name for name in restored.namespaces() if _is_mirrored(restored, name)}
    mirrored.update(mirrored_namespaces(firewall))
    for name in mirrored:
        with firewall.store.read(name) as live, restored.write(name) as tables:
            tables.outbox.start_over()
            for dataset_id in live.outbox.ledger.imports():
                tables.outbox.ledger.add_import(dataset_id)
    return sorted(mirrored)


def _is_mirrored(store: Store, namespace: str) -> bool:
    with store.read(namespace) as tables:
        return tables.outbox.is_mirrored()
