"""A checkpoint as a folder of safetensors and JSON, which holds no pickle."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from fairseq_whoru.encoding.encoder import DialogueEncoder
from fairseq_whoru.encoding.subwords import Subwords
from fairseq_whoru.errors import WhoruError
from fairseq_whoru.files import atomic_path
from fairseq_whoru.model_source import SETTINGS_FILE, WEIGHTS_FILE

EXPORT_FORMAT = 1
_TOKENIZER_FILE = "tokenizer.json"


def tied_weights(weights: dict[str, torch.Tensor]) -> dict[str, str]:
    """Each further name of a tensor, with its first."""
    firsts: dict[int, str] = {}
    same_as = {name: firsts.setdefault(weight.data_ptr(), name) for name, weight in weights.items()}
    return {name: first for name, first in same_as.items() if name != first}


def write_exported(state: dict[str, Any], out: Path, half: bool) -> None:
    """`state` is a checkpoint's. Its optimizer and the paths of its training are left behind."""
    model = state["cfg"]["model"] | {"restored": None, "glove": None}
    revision = model.get("base_revision")  # only an adapter has one
    model |= {} if revision else {"pretrained": None}
    model = {name: value for name, value in model.items() if value is not None}
    (encoder,) = (dict(each) for each in state["task_state"].values())
    tokenizer = encoder.pop("tokenizer")

    tied = tied_weights(state["model"])
    dtype = torch.float16 if half else None
    weights = {
        n: w.to(dtype=dtype).contiguous() for n, w in state["model"].items() if n not in tied
    }
    settings = {"format": EXPORT_FORMAT, "model": model, "encoder": encoder, "tied": tied}

    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise WhoruError(f"{out}: already exists; choose another, or remove it")
    with atomic_path(out.resolve()) as scratch:
        scratch.mkdir()
        (scratch / WEIGHTS_FILE).write_bytes(save(weights))
        (scratch / SETTINGS_FILE).write_text(json.dumps(settings, indent=2) + "\n")
        if not revision or Path(model["pretrained"]).exists():  # else the hub has it
            (scratch / _TOKENIZER_FILE).write_text(tokenizer, encoding="utf-8")


def read_exported(folder: Path, task: str, state_key: str) -> dict[str, Any]:
    """As much of a checkpoint as fairseq needs to decode."""
    try:
        settings = json.loads((folder / SETTINGS_FILE).read_bytes())
        if settings["format"] != EXPORT_FORMAT:
            raise WhoruError(f"{folder}: is in format {settings['format']}; upgrade fairseq-whoru")
        model, weights = settings["model"], load_file(folder / WEIGHTS_FILE)
        weights |= {name: weights[first] for name, first in settings["tied"].items()}
        if "base_revision" in model and not (folder / _TOKENIZER_FILE).exists():
            tokenizer = Subwords.load(model["pretrained"], model["base_revision"]).to_json()
        else:
            tokenizer = (folder / _TOKENIZER_FILE).read_text(encoding="utf-8")
        encoder = settings["encoder"] | {"tokenizer": tokenizer}
        DialogueEncoder.from_state(encoder, str(folder))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, SafetensorError) as error:
        raise WhoruError(f"{folder}: not a whole folder from whoru export ({error})") from error
    # fairseq's commands override only the settings that a checkpoint has.
    open_settings = {"data": None, "precision": "auto", "num_shards": 1, "shard_id": 0}
    task_cfg = {"_name": task, "train_subset": "train"} | open_settings
    criterion = {"_name": "whoru", "sentence_avg": False}
    return {
        "cfg": {"task": task_cfg, "model": model, "criterion": criterion},
        "model": weights,
        "task_state": {state_key: encoder},
        "optimizer_history": [{"lr_scheduler_state": {}}],
        "extra_state": {},
    }
