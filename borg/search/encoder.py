"""A sentence encoder on ONNX Runtime, which turns a text into a vector. It needs the `semantic` extra."""

import hashlib
import os
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from borg.errors import BorgError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vector = NDArray[np.float32]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 192
_TOKENIZER_FILE = "tokenizer.json"
_WEIGHTS_FILES = ("onnx/model.onnx", "model.onnx")
_PACKAGES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")


class SemanticUnavailable(BorgError):
    """Search by meaning cannot be done now. Searches and lookups go on with words alone."""


class Encoder:
    """Safe to share between threads. `fingerprint` is equal for two copies of one model, wherever they are kept."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        # ONNX Runtime's official builds report their use to Microsoft unless this is set before they load.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # Its errors reach us as exceptions, and need not be printed too.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Idle threads use no processor.
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._input_names = [given.name for given in self._session.get_inputs()]
        specification = Tokenizer.from_file(str(tokenizer))
        specification.padding = None
        specification.truncation = Truncation(MAX_TOKENS)
        self._tokenizer = specification.compile()
        self.fingerprint = _hash_files(weights, tokenizer)

    def encode(self, text: str) -> "Vector":
        """The mean of the tokens' vectors, scaled to length 1, so that a dot product is the cosine similarity."""
        import numpy as np

        tokens = self._tokenizer.encode(text)
        inputs = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        feed = {name: np.array([inputs[name]], dtype=np.int64) for name in self._input_names}
        output = self._session.run(None, feed)[0][0]
        mean = np.atleast_2d(output).mean(axis=0)  # Some exports have already pooled the tokens.
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


def load_encoder(folder: Path) -> Encoder:
    """The model in a folder, loaded once in a process. Never uses the network. Raises SemanticUnavailable."""
    _require_packages()
    weights = next((folder / name for name in _WEIGHTS_FILES if os.path.isfile(folder / name)), None)
    if not weights or not os.path.isfile(folder / _TOKENIZER_FILE):
        raise SemanticUnavailable(f"the model is missing: its folder needs {_TOKENIZER_FILE} and {_WEIGHTS_FILES[0]}")
    tokenizer = folder / _TOKENIZER_FILE
    return _load(weights, tokenizer, (weights.stat().st_mtime_ns, tokenizer.stat().st_mtime_ns))


def download_model(name: str, folder: Path | None = None) -> Path:
    """Fetch a model from Hugging Face into `folder`, or else into Hugging Face's cache. Returns where it is."""
    _require_packages()
    from huggingface_hub import snapshot_download

    try:
        files = [_TOKENIZER_FILE, *_WEIGHTS_FILES]
        return Path(snapshot_download(name, local_dir=folder, allow_patterns=files))
    except Exception as error:  # The client passes on the errors of its HTTP library, which share no base class.
        cause = str(error).strip().partition("\n")[0]
        raise SemanticUnavailable(f"cannot download {name} from Hugging Face: {cause}") from error


@lru_cache(maxsize=1)
def _load(weights: Path, tokenizer: Path, _modified: tuple[int, int]) -> Encoder:
    """The files' times are part of the cache's key, so that a server notices a replaced model."""
    try:
        encoder = Encoder(weights, tokenizer)
        encoder.encode("A trial, which fails if this is some other kind of model.")
    except Exception as error:  # ONNX Runtime's errors derive from Exception alone.
        raise SemanticUnavailable(
            f"the model is damaged, or is not a sentence encoder ({type(error).__name__})"
        ) from error
    return encoder


def _require_packages() -> None:
    if missing := [name for name in _PACKAGES if not find_spec(name)]:
        raise SemanticUnavailable(f"{missing[0]} is not installed; install Borg with its `semantic` extra")


def _hash_files(*paths: Path) -> str:
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest()[:8])
    return "".join(digests)
