"""A tiny sentence model that knows the made-up subjects, and a loopback hub that serves it."""

import hashlib
import json
from functools import partial

import numpy as np

from crawlers.topics import hub, sentences
from tests.support.subjects import WORDS

SIZE = 8


def start_afresh(monkeypatch, setting):
    """Set FIELDMARK_SENTENCE_MODEL, as for a process that has not used a model yet."""
    monkeypatch.setenv(sentences.SETTING, str(setting))
    monkeypatch.setattr(sentences, "_cached", {})
    monkeypatch.setattr(sentences, "_failures", {})


def write_tiny_model(folder):
    """Write a BERT without layers, in which all the words of a subject point the same way."""
    directions = {word: place for place, name in enumerate(WORDS, 1) for word in WORDS[name].split()}
    directions = {"[UNK]": 0, **directions}
    weights = {
        "embeddings.word_embeddings.weight": np.eye(SIZE)[list(directions.values())],
        "embeddings.position_embeddings.weight": np.zeros((64, SIZE)),
        "embeddings.token_type_embeddings.weight": np.zeros((1, SIZE)),
        "embeddings.LayerNorm.weight": np.ones(SIZE),
        "embeddings.LayerNorm.bias": np.zeros(SIZE),
    }
    vocabulary = {word: number for number, word in enumerate(directions)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    config = {"model_type": "bert", "hidden_act": "gelu", "num_hidden_layers": 0, "layer_norm_eps": 1e-12}
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "model.safetensors").write_bytes(_safetensors(weights))
    return folder


def serve_as_hub(server, folder, monkeypatch):
    """Make the server the hub, with the tiny model in place of the real one, and with an empty cache."""
    constants = hub.client().constants
    files = {path.name: path.read_bytes() for path in write_tiny_model(folder / "served").iterdir()}
    start_afresh(monkeypatch, "")
    monkeypatch.setattr(hub, "FILE_SIZES", {name: len(content) for name, content in files.items()})
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(folder / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 10)
    monkeypatch.setattr(hub, "SPARE_MEGABYTES", -hub.MEGABYTES)
    monkeypatch.setattr(constants, "ENDPOINT", server.url("").rstrip("/"))
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", server.url("/{filename}"))
    for name, content in files.items():
        server.routes[f"/{name}"] = partial(_send_file, content)


def _send_file(content, exchange):
    headers = {
        "ETag": hashlib.sha256(content).hexdigest(),
        "X-Repo-Commit": hub.REVISION,
        "Content-Length": str(len(content)),
    }
    exchange.respond(b"" if exchange.command == "HEAD" else content, "application/octet-stream", headers=headers)


def _safetensors(weights):
    header = {}
    content = b""
    for name, values in weights.items():
        start = len(content)
        content += values.astype("<f4").tobytes()
        header[name] = {"dtype": "F32", "shape": values.shape, "data_offsets": [start, len(content)]}
    encoded = json.dumps(header).encode()
    return len(encoded).to_bytes(8, "little") + encoded + content
