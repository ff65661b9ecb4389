"""The Ed25519 signing key, and the public half of every key before it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat
from filelock import FileLock
from pydantic import SecretStr

from memsieve.domain.errors import ConflictError, InvalidInputError, StoreError
from memsieve.files import write_atomically
from memsieve.text.decoding import decode

_LOCK_WAIT_SECONDS = 30
_PUBLIC_BLOCK = re.compile(r"-----BEGIN PUBLIC KEY-----[A-Za-z0-9+/=\s]+-----END PUBLIC KEY-----")


def key_id(key: Ed25519PublicKey) -> str:
    return sha256(key.public_bytes_raw()).hexdigest()


def to_pem(keys: Iterable[Ed25519PublicKey]) -> str:
    blocks = (key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo) for key in keys)
    return b"".join(dict.fromkeys(blocks)).decode()


def from_pem(pem: str) -> list[Ed25519PublicKey]:
    try:
        keys = [serialization.load_pem_public_key(b.encode()) for b in _PUBLIC_BLOCK.findall(pem)]
    except (ValueError, UnsupportedAlgorithm):
        raise InvalidInputError("a public key in the PEM text is damaged") from None
    if found := [key for key in keys if isinstance(key, Ed25519PublicKey)]:
        return found
    raise InvalidInputError(
        "there is no Ed25519 public key in the PEM text; "
        "`memsieve certificates public-key` prints the issuer's"
    )


class SigningKeys:
    def __init__(self, home: Path, setting: SecretStr | None = None) -> None:
        """`setting` is PEM text or its file: a private key, and any retired public ones."""
        self._setting = setting
        self._folder = home / "signing"
        self._private = self._folder / "private-key.pem"
        self._public = self._folder / "public-keys.pem"
        self._adopted = self._folder / "adopted-keys.pem"

    def held(self) -> Ed25519PrivateKey | None:
        if self._setting is not None:
            return _from_setting(self._setting)[0]
        with self._explained():
            return self._read_private()

    def current(self) -> Ed25519PrivateKey:
        """Made on first use, unless it is set."""
        if key := self.held():
            return key
        with self._locked():
            return self._read_private() or self._renew([])

    def own(self) -> list[Ed25519PublicKey]:
        """The current key first, if there is one, then those that it took over from."""
        if self._setting is not None:
            key, retired = _from_setting(self._setting)
            return [key.public_key(), *retired, *self._listed(self._public)]
        return [
            *([held.public_key()] if (held := self.held()) else ()),
            *self._listed(self._public),
        ]

    def known(self) -> list[Ed25519PublicKey]:
        return list({key_id(k): k for k in (*self.own(), *self._listed(self._adopted))}.values())

    def trust(self, pem: str) -> bool:
        """Adopts public keys that signed elsewhere. Returns whether any was new."""
        known = self.known()
        if new := [key for key in (from_pem(pem) if pem else ()) if key not in known]:
            with self._locked():
                adopted = [*self._listed(self._adopted), *new]
                write_atomically(self._adopted, to_pem(adopted).encode())
        return bool(new)

    def rotate(self) -> None:
        """The old private key is dropped, so that it can sign nothing more."""
        if self._setting is not None:
            raise ConflictError(
                "the key comes from the `signing_key` setting: put a new private key there, "
                "followed by the output of `memsieve certificates public-key`"
            )
        with self._locked():
            retired = self._read_private()
            self._renew([retired.public_key()] if retired else [])

    def _renew(self, retired: list[Ed25519PublicKey]) -> Ed25519PrivateKey:
        key, earlier = Ed25519PrivateKey.generate(), self._listed(self._public)
        # Public first: after a crash between the two, no key has signed without being listed.
        write_atomically(self._public, to_pem([key.public_key(), *retired, *earlier]).encode())
        write_atomically(
            self._private,
            key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, serialization.NoEncryption()),
        )
        return key

    def _read_private(self) -> Ed25519PrivateKey | None:
        if not self._private.exists():
            return None
        if (key := _private_key(self._private.read_bytes())) is None:
            raise StoreError(
                f"{self._private} is not an unencrypted Ed25519 key: restore it, or remove it "
                "to have a new one made"
            )
        return key

    def _listed(self, path: Path) -> list[Ed25519PublicKey]:
        with self._explained():
            pem = path.read_text(encoding="ascii", errors="replace") if path.exists() else None
        try:
            return [] if pem is None else from_pem(pem)
        except InvalidInputError:
            raise StoreError(f"{path} is damaged: restore it from a backup") from None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._explained():
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(mode=0o700, exist_ok=True)
            with FileLock(self._folder / "lock", timeout=_LOCK_WAIT_SECONDS, mode=0o600):
                yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = error.strerror or "another process holds their lock"
            raise StoreError(f"cannot use the signing keys in {self._folder}: {cause}") from error


def _private_key(pem: bytes) -> Ed25519PrivateKey | None:
    try:
        key = serialization.load_pem_private_key(pem, None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return None
    return key if isinstance(key, Ed25519PrivateKey) else None


def _from_setting(setting: SecretStr) -> tuple[Ed25519PrivateKey, list[Ed25519PublicKey]]:
    value = setting.get_secret_value()
    try:
        # An environment file cannot hold a line break, so people write it out.
        pem = value.replace("\\n", "\n") if "-----BEGIN" in value else _read(value)
    except (OSError, ValueError, RuntimeError):
        raise StoreError("`signing_key` is neither PEM text nor a file that can be read") from None
    if (key := _private_key(pem.encode(errors="replace"))) is None:
        raise StoreError(
            "`signing_key` holds no unencrypted Ed25519 private key; "
            "`openssl genpkey -algorithm ed25519` makes one"
        )
    return key, from_pem(pem) if _PUBLIC_BLOCK.search(pem) else []


def _read(path: str) -> str:
    return decode(Path(path).expanduser().read_bytes(), "replace")
