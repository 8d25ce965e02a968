"""The shell recipes on a tiny model."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from commands import CORPUS
from transformers import BartConfig, BartForConditionalGeneration

from fairseq_whoru import Summarizer
from fairseq_whoru.readers import parse

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def recipe(tiny_data, tmp_path):
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    shape = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in sizes.items()}
    model = BartForConditionalGeneration(BartConfig(vocab_size=700, d_model=16, **shape))
    model.save_pretrained(tmp_path / "a model")
    (tmp_path / "a model" / "tokenizer.json").write_bytes(
        (tiny_data / "tokenizer.json").read_bytes()
    )

    def run(script, corpus=CORPUS, *more, status=0, **settings):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        settings = {"MODEL": str(tmp_path / "a model"), "OUT": str(tmp_path / "the run")} | settings
        settings |= {"PATH": path, "SEEDS": "1", "GENERATE_FLAGS": "--min-len 2 --max-len-b 8"}
        done = subprocess.run(
            [EXAMPLES / script, corpus, *more],
            env=os.environ | settings,
            cwd=EXAMPLES.parent,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr[-3000:]
        return done

    return run


def test_a_recipe_runs_once_and_never_mixes_settings(recipe, tmp_path):
    first = recipe("samsum/best.sh", EPOCHS="2")
    assert "r_drop_loss" in first.stderr and "pltrdy" in first.stdout

    (tmp_path / "the run" / "seed1" / "checkpoint_last.pt").unlink()
    again = recipe("samsum/best.sh", EPOCHS="2")
    assert "begin training" not in again.stderr and first.stdout.endswith(again.stdout)
    assert "other settings" in recipe("samsum/best.sh", status=2, EPOCHS="3").stderr


def test_the_recipe_for_meetings_recomputes_activations_and_can_average(recipe, tmp_path):
    done = recipe("ami/best.sh", EPOCHS="2", TRAIN_SIZE="4", AVERAGED="2")
    assert f"from {tmp_path / 'the run' / 'seed1' / 'average.pt'}" in done.stderr
    assert "'checkpoint_activations': True" in done.stderr and "rouge-score" in done.stdout


def test_ablations_are_tested_against_the_first_row(recipe):
    done = recipe("samsum/ablations.sh", EPOCHS="1", RESOLVER="rules", ROWS="without-2 ranking")
    assert "without-2" in done.stdout and "ranking" in done.stdout
    assert "'persons': '13'" in done.stderr and "rank_loss" in done.stderr


def test_avsd_sum_is_built_and_trained_on(recipe, tmp_path):
    pytest.importorskip("en_core_web_sm")
    pairs = [{"question": "What does the man do in the video?", "answer": "He reads a long book."}]
    dialogs = [
        {"image_id": f"V{number}", "summary": "A man reads a book.", "dialog": pairs}
        for number in range(12)
    ]
    (tmp_path / "dstc7.json").write_text(json.dumps({"dialogs": dialogs}))
    done = recipe("avsd_sum/pgn.sh", tmp_path / "dstc7.json", EPOCHS="1", ROWS="sufm-fr")
    assert all(loss in done.stderr for loss in ("csu_loss", "fact_loss", "coverage_loss"))
    assert "py-rouge" in done.stdout and "facts:" in done.stdout


def test_the_enhanced_baseline_reads_raw_text_as_it_was_trained(recipe, tmp_path):
    assert "py-rouge" in recipe("samsum/baseline.sh", CORPUS, "enhanced", EPOCHS="1").stdout
    encoder = Summarizer.load(tmp_path / "the run" / "seed1" / "checkpoint_best.pt").encoder
    (source,) = encoder.encode(parse("Ann: hi\nBob: yo"), "")
    assert encoder.subwords.decode(source.tokens.tolist()) == "Ann: hi Bob Bob: yo Ann"
