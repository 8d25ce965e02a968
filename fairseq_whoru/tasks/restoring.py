"""Which checkpoint a run starts from, and whether it may."""

from argparse import Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

from fairseq_whoru.checkpoints import is_ours, read_checkpoint, read_tensors
from fairseq_whoru.errors import WhoruError
from fairseq_whoru.models.scratch.model import ARCHS as SCRATCH_ARCHS
from fairseq_whoru.option import flag

_LAST = "checkpoint_last.pt"
_PART_OF_A_RUN = ["preset", "persons", "names", "no_injection", "long_inputs", "prompt_length"]
_PART_OF_A_RUN += ["no_tag_embedding", "tag_lr_scale", "lora_rank", "sufm"]
_KEEP_THE_SHAPE = {"_name", "glove", "dropout", "coverage_weight"}  # of a small model


def find_restored(args: Namespace) -> None:
    """Name the checkpoint that fairseq is going to restore. Stock ignores a missing one."""
    last = Path(args.save_dir, _LAST.replace(".pt", f"{args.checkpoint_suffix}.pt"))
    if args.restore_file != _LAST and not is_ours(read_tensors(args.restore_file)):
        if args.arch in SCRATCH_ARCHS:
            raise WhoruError(f"{args.restore_file}: is no checkpoint of --arch {args.arch}")
        # A plain BART only starts a run. Stock would start from it again, and overwrite the run.
        args.pretrained, args.restore_file = args.restore_file, _LAST
        args.reset_optimizer = args.reset_lr_scheduler = False
        args.reset_meters = args.reset_dataloader = False
    if args.restore_file != _LAST:
        args.restored = args.restore_file
    elif last.exists():
        args.restored = str(last)
    else:
        args.restored = args.continue_once or args.finetune_from_model
    if not args.restored:
        return
    resumes = args.restored != args.finetune_from_model and not args.reset_optimizer
    if resumes and Path(args.restored).is_dir():
        raise WhoruError(f"{args.restored}: an export has no optimizer; use --finetune-from-model")
    if resumes or args.arch in SCRATCH_ARCHS:
        cfg = read_checkpoint(args.restored)["cfg"]
        differing = _other_shape(args, cfg["model"]) or (resumes and _other_run(args, cfg))
        if differing:
            advice = "resume with the same flags, or choose a new --save-dir"
            raise WhoruError(
                f"{args.restored}: was trained with {differing[0]}; "
                + (advice if resumes else "give the same")
            )


def _other_shape(args: Namespace, then: dict[str, Any]) -> list[str]:
    if SCRATCH_ARCHS.get(then["_name"]) != SCRATCH_ARCHS.get(args.arch):
        return ["another --arch"]
    if args.arch not in SCRATCH_ARCHS:
        return []  # BART takes its shape from the checkpoint
    free = _KEEP_THE_SHAPE | ({"embed_dim"} if args.glove else set())
    options = fields(SCRATCH_ARCHS[args.arch].options)
    return _changed([each.name for each in options if each.name not in free], then, args)


def _other_run(args: Namespace, cfg: dict[str, Any]) -> list[str]:
    then = cfg["task"] | cfg["model"]
    differing = _changed([*_PART_OF_A_RUN, "coverage_weight"], then, args)
    if then["train_digest"] != args.train_digest:
        differing.append("other data")
    optimizer = cfg["optimizer"]  # a namespace for fairseq's older optimizers
    if (optimizer if isinstance(optimizer, dict) else vars(optimizer))["_name"] != args.optimizer:
        differing.append("another --optimizer")
    pretrained = getattr(args, "pretrained", None)
    if pretrained and Path(then["pretrained"] or "").resolve() != Path(pretrained).resolve():
        differing.append("another --pretrained")
    return differing


def _changed(options: list[str], then: dict[str, Any], args: Namespace) -> list[str]:
    """An option that one side lacks counts as off."""
    now = vars(args)
    return [
        f"another {flag(key)}" for key in options if (then.get(key) or 0) != (now.get(key) or 0)
    ]
