#!/usr/bin/env bash
# Stand-in names, the attribution margin, R-Drop, and decoding by consensus.
# Usage: examples/samsum/best.sh corpus.7z

CORPUS=${1:-${CORPUS:-}}
: "${MODEL:=facebook/bart-large-cnn}" "${OUT:=runs/samsum-best}" "${SEEDS:=1 2 3}"
: "${EPOCHS:=4}"
source "$(dirname "$0")/../recipe.sh"

# R-Drop doubles the cost, and gains nothing in a single pass.
r_drop=$((EPOCHS > 1))

prepare
outputs=()
for seed in $SEEDS; do
    run=$OUT/seed$seed
    train "$run" --margin-weight 0.5 --r-drop "$r_drop" --max-epoch "$EPOCHS" --seed "$seed"
    model=$(last_model "$run")
    generate "$model" "$run/test.out" --best
    outputs+=("$run/test.out")
done
score "${outputs[@]}" --seeds
