"""Which key signs for a store, and which keys its ledger is checked against.

Whoever can change the database could list a key there. So a process that has a signing key trusts
its own list alone, and the store's list serves servers without one, backups and exports.
"""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from memsieve.domain.errors import ConflictError
from memsieve.domain.settings import Settings
from memsieve.erasure.certificate.signing_keys import SigningKeys, from_pem, key_id, to_pem
from memsieve.erasure.certificate.table import Signer, Signers
from memsieve.firewall.erasure_door import ErasureDoor, Transaction

OTHER_SIGNER = (
    "another server's key signs for this store, so this one will not erase: set `signing_key` on "
    "every server to that key, by default signing/private-key.pem in the first server's home. "
    "If it is lost, run `memsieve certificates rotate-key` here"
)


def trusted_keys(door: ErasureDoor, txn: Transaction | None = None) -> list[Ed25519PublicKey]:
    """The current key first. It makes none, so there may be none."""
    own = _own(door.settings)
    if own.held():
        return own.known()
    signer = txn.tables.own(Signers).signer() if txn else _signer(door)
    return from_pem(pem) if (pem := signer.public_keys + to_pem(own.known())) else []


def public_key(door: ErasureDoor) -> str:
    """As PEM. If the store has no key yet, this process makes it."""
    if not (_own(door.settings).held() or trusted_keys(door)) and may_sign(door):
        require_signer(door)
    return to_pem(trusted_keys(door))


def may_sign(door: ErasureDoor) -> bool:
    return _may_sign(door.settings, _signer(door))


def require_signer(door: ErasureDoor) -> int:
    """So that nobody is erased who cannot be certified. Returns how many writes that took."""
    own = own_signer(door.settings)
    if own is not None and own.key_id == _signer(door).key_id:
        return 0
    with door.writing() as txn:
        signing_key(txn, door.settings)
    return 1


def signing_key(txn: Transaction, settings: Settings) -> Ed25519PrivateKey:
    """Call it in a write transaction. The first server to do so becomes the store's signer."""
    own, signer = _own(settings), txn.tables.own(Signers).signer()
    if not _may_sign(settings, signer):
        raise ConflictError(OTHER_SIGNER)
    if not own.held():
        own.trust(signer.public_keys)
    key, new = own.current(), own_signer(settings)
    if new and new != signer and not txn.tables.own(Signers).replace_signer(signer, new):
        raise ConflictError(OTHER_SIGNER)
    return key


def rotate(door: ErasureDoor) -> None:
    """On a server that may not sign, it takes over from the one that does."""
    settings, own = door.settings, _own(door.settings)
    with door.writing() as txn:
        signer = txn.tables.own(Signers).signer()
        takes_over = not _may_sign(settings, signer)
        if takes_over or not own.held():
            own.trust(signer.public_keys)
        if not (takes_over and settings.signing_key):
            own.rotate()
        if new := own_signer(settings):
            txn.tables.own(Signers).replace_signer(signer, new)


def trust(settings: Settings, pem: str) -> list[str]:
    """Adds the keys of a restored ledger to the home's. Returns what its operator should know."""
    if _own(settings).trust(pem) and settings.database_url and settings.signing_key:
        return [
            "Other keys signed the restored certificates: on every other server, add the output "
            "of `memsieve certificates public-key` to `signing_key`."
        ]
    return []


def own_signer(settings: Settings) -> Signer | None:
    own = _own(settings)
    key = own.held()
    return Signer(key_id(key.public_key()), to_pem(own.known())) if key else None


def _may_sign(settings: Settings, signer: Signer) -> bool:
    if settings.database_url is None or not signer.key_id:
        return True
    return signer.key_id in map(key_id, _own(settings).own())


def _own(settings: Settings) -> SigningKeys:
    return SigningKeys(settings.home, settings.signing_key)


def _signer(door: ErasureDoor) -> Signer:
    with door.reading() as txn:
        return txn.tables.own(Signers).signer()
