r"""This specifies version 1 of the erasure certificate, its receipt and the ledger.

`JCS(x)` is the canonical JSON of RFC 8785, in UTF-8. *Hex* is 32 bytes as 64 lower-case digits. An
integer is from 0 to 2^53 - 1, without a fraction or an exponent. Every field is required, and no
other is allowed at any level. Test vectors are in the repository's `tests/erasure/certificate/v1`.

### The certificate

- `format` is `memsieve-erasure-certificate`, and `version` is the integer 1.
- `id` is `cert_` and 24 random lower-case hex digits.
- `issued_at` is `YYYY-MM-DDTHH:MM:SSZ`, by the issuer's clock.
- `verdict` is `verified`, `incomplete`, `needs_review` or `nothing_found`.
- `mode` is `person`, or `record` if mentions in other records were left.
- `removed`, `redacted` and `ambiguous` count what was deleted, redacted and left for review.
- `before` and `after` each hold the integers `probes` and `leaks`, the probes that were not safe.
- `checked` and `not_covered` are lists of strings: what the audit looked at, and what it did not.
- `agents_handed` lists the agents that had been handed the data. One that is named after a person
  appears as `[erased]`, or as `agent-` and eight hex digits.
- `position` is its place in the ledger, from 1.
- `previous_hash` is the hex SHA-256 of `JCS(previous certificate)`, signature included. At
  position 1 it is null.
- `commitments` is one or more hex values: the request's, then one for each piece of evidence. Each
  is `HMAC-SHA-256(key = salt, message = JCS(value))`, with its own secret salt of 32 bytes.
- `merkle_root` is the hex RFC 6962 root, with SHA-256, of the commitments' bytes in order.
- `key_id` is the hex SHA-256 of the signer's raw 32-byte public key.
- `signature` is Ed25519 over `JCS(certificate without signature)`, in padded standard base64 with
  its spare bits zero.

### The receipt

- `format` is `memsieve-erasure-receipt`, `version` is 1, and `certificate_id` names its
  certificate.
- `request` is the opening of commitment 0, whose value is `{name, mode}`.
- `evidence` lists openings of the others, by rising index and none twice. Any may be left out.
  They hold the request's id, aliases and identifiers, the review's decisions, each probe's outcome
  and the scans' counts.

An *opening* is `{index, value, salt, path}`: the commitment's index, the JSON object committed to,
the salt in hex, and the RFC 6962 audit path as a list of hex values, from the leaf up.

To get a receipt again, spell the name as the erasure did. Identifiers and decisions are opened only
if they are given again too. For someone whom version 0.1.0 erased, erase again.

### Verification

Get the public key from the issuer, not along with the certificate. `memsieve verify` names each
step that fails, and tries no other on a certificate that fails `format` or `version`.

- `format`: the fields are as above, no object repeats a key, and no string has a lone surrogate.
- `version`: it is not of a later version.
- `merkle_root`: the root is that of `commitments`.
- `key`: one of the verifier's keys has that `key_id`.
- `signature`: the signature holds under that key.
- `receipt`, if one is given: each opening's commitment leads by its path to `merkle_root`.
- `reply`, for the output of `erase --json`: its `verdict`, `mode`, `removed`, `redacted` and the
  counts in `after` are the certificate's. Its other fields are not signed.
- `position` and `link`, for a ledger: entry N has `position` N, and the hash of entry N - 1 as its
  `previous_hash`. A failure carries its entry's place, as in `3:link`.
- `missing`, for a store's own ledger: it holds every certificate that the store has issued.
- `empty`, for an exported ledger: it holds a certificate.

This checks `merkle_root`, `key` and `signature` without Memsieve:

```python
import base64, hashlib, re, rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.serialization import load_pem_public_key


def root(leaves):
    if len(leaves) == 1:
        return hashlib.sha256(b"\0" + leaves[0]).digest()
    split = 2 ** ((len(leaves) - 1).bit_length() - 1)
    return hashlib.sha256(b"\1" + root(leaves[:split]) + root(leaves[split:])).digest()


def verify(certificate, pem):
    signed = dict(certificate)
    signature = base64.b64decode(signed.pop("signature"), validate=True)
    if root([bytes.fromhex(c) for c in signed["commitments"]]).hex() != signed["merkle_root"]:
        raise InvalidSignature("merkle_root")
    for block in re.findall(rb"-----BEGIN.+?END PUBLIC KEY-----", pem, re.DOTALL):
        key = load_pem_public_key(block)
        if hashlib.sha256(key.public_bytes_raw()).hexdigest() == signed["key_id"]:
            return key.verify(signature, rfc8785.dumps(signed))
    raise InvalidSignature("key")
```

### The ledger

An exported ledger is `{certificates, valid, failed}`, oldest first. An altered entry appears as
`{id, position, damaged, failed}`, where `damaged` is its stored text. Only JSON can be verified;
the CSV and the printable page are for reading.

The chain cannot show that an exported ledger has lost its newest entries, that the whole database
was put back to an earlier state, or that the holder of the key signed it anew. To catch those, keep
the latest certificate elsewhere.

### Signing keys

One key signs for all namespaces. Unless `signing_key` is set, it is made on first use, as
unencrypted PKCS #8 in the home's `signing/private-key.pem`. Beside it, `public-keys.pem` lists
every key so far, and `adopted-keys.pem` those that came with a backup or an export. Only its owner
can read the private key, except on Windows, where it has its folder's permissions, like the store.

`memsieve certificates rotate-key` makes a new key, and old certificates still verify. Rotating
does not revoke: if a key was stolen, remove it from both lists and from the verifiers' copies.
"""
