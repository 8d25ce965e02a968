#!/usr/bin/env bash
# Whole meetings: encoded in chunks, with the decoder attending to all of them.
# Usage: examples/ami/best.sh FOLDER   (the official XML, or HMNet's files)

CORPUS=${1:-${CORPUS:-}}
: "${MODEL:=facebook/bart-large-cnn}" "${OUT:=runs/ami-best}" "${SEEDS:=1 2 3}"
: "${EPOCHS:=6}"
source "$(dirname "$0")/../recipe.sh"

prepare --real-names
outputs=()
for seed in $SEEDS; do
    run=$OUT/seed$seed
    train "$run" --batch-size 1 --update-freq 2 --checkpoint-activations --max-epoch "$EPOCHS" \
        --seed "$seed"
    model=$(last_model "$run")
    generate "$model" "$run/test.out"
    outputs+=("$run/test.out")
done
score "${outputs[@]}" --seeds
