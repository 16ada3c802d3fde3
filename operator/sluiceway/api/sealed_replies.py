"""A reply as it passes through a Question's status: compressed, encrypted, and in parts that etcd can hold.

It can name workloads of every namespace that the asker may read, and others may watch the Questions of this one.
"""

import base64
import zlib
from collections.abc import Iterable

from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric import x25519

PART_BYTES = 2**18

_SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)


def seal(reply: bytes, reply_key: str) -> list[str]:
    """Raises ValueError if that is no key."""
    key = x25519.X25519PublicKey.from_public_bytes(base64.b64decode(reply_key, validate=True))
    sealed = _SUITE.encrypt(zlib.compress(reply), key)
    return [
        base64.b64encode(sealed[start : start + PART_BYTES]).decode() for start in range(0, len(sealed), PART_BYTES)
    ]


class Recipient:
    """For one Question."""

    def __init__(self) -> None:
        self._private_key = x25519.X25519PrivateKey.generate()
        self.reply_key = base64.b64encode(self._private_key.public_key().public_bytes_raw()).decode()

    def open(self, parts: Iterable[str]) -> bytes:
        sealed = b"".join(base64.b64decode(part) for part in parts)
        return zlib.decompress(_SUITE.decrypt(sealed, self._private_key))
