#!/usr/bin/env bash
# The paper's Table 7 and each of our additions, every one tested against plain BART.
# Usage: [ROWS="plain margin"] examples/samsum/ablations.sh corpus.7z

CORPUS=${1:-${CORPUS:-}}
: "${MODEL:=facebook/bart-large}" "${OUT:=runs/samsum-ablations}" "${SEEDS:=1 2 3}" "${EPOCHS:=5}"
: "${RESOLVER:=paper}" "${ROWS:=plain whoru no-tags only-1 only-2 only-3 without-1 without-2
    without-3 stand-ins margin r-drop averaging ranking consensus}"
source "$(dirname "$0")/../recipe.sh"

flags_of() {
    case $1 in
    plain) echo --no-injection ;;
    whoru | averaging) ;;
    no-tags) echo --no-tag-embedding ;;
    only-[123]) echo --persons "${1#only-}" ;;
    without-[123]) echo --persons "$(tr -d "${1#without-}" <<<123)" ;;
    stand-ins) echo --names stand-in ;;
    margin) echo --margin-weight 0.5 ;;
    r-drop) echo --r-drop 1 ;;
    *) fail "there is no row called $1" ;;
    esac
}

prepare --resolver "$RESOLVER"
systems=() models=()
for row in $ROWS; do
    systems+=(--system "$row")
    [[ $row == consensus ]] || models+=(--system "$row")
    for seed in $SEEDS; do
        case $row in ranking | consensus) base=whoru ;; *) base=$row ;; esac
        flags=$(flags_of "$base")
        run=$OUT/$base/seed$seed
        if [[ $row == averaging ]]; then AVERAGED=2; else AVERAGED=; fi
        train "$run" --preset paper $flags --max-epoch "$EPOCHS" --seed "$seed"
        model=$run/checkpoint_best.pt decoding=(--preset paper)
        [[ -z $AVERAGED ]] || model=$(last_model "$run")
        if [[ $row == ranking ]]; then
            own=$run/candidates.out run=$OUT/ranking/seed$seed
            [[ -e $own ]] || whoru candidates "$OUT/data" --model "$model" --out "$own"
            train "$run" --preset paper --pretrained "$model" --candidates "$own" --lr 5e-6 \
                --warmup-updates 50 --max-epoch 1 --seed "$seed"
            model=$run/checkpoint_last.pt
        fi
        if [[ $row == consensus ]]; then decoding+=(--best); else models+=("$model"); fi
        generate "$model" "$run/$row.out" "${decoding[@]}"
        systems+=("$run/$row.out")
    done
done
score "${systems[@]}"
whoru probe "$OUT/data/test.records.jsonl" --measure swap "${models[@]}"
