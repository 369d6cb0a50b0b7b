"""Python's own hash functions. `hashlib` gives the same digests, but loads OpenSSL, which every hook would wait for."""

import sys

__all__ = ["blake2b", "sha256"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hashlib import blake2b, sha256
else:
    try:
        from _blake2 import blake2b

        if sys.version_info >= (3, 12):
            from _sha2 import sha256
        else:
            from _sha256 import sha256
    except ImportError:  # Some builds of Python leave them out.
        from hashlib import blake2b, sha256
