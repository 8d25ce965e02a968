# The steps that every recipe shares. Source it after setting defaults; docs/recipes.md lists
# the variables. Each step is skipped once it is done, so a recipe resumes when run again.

set -euo pipefail

: "${ARCH:=whoru_bart}"
PLUGIN=(--user-dir fairseq_whoru --task whoru_summarization)
read -ra EXTRA_TRAIN_FLAGS <<<"${TRAIN_FLAGS:-}"
read -ra EXTRA_GENERATE_FLAGS <<<"${GENERATE_FLAGS:-}"

fail() {
    echo "$0: $*" >&2
    exit 2
}

# remember FOLDER SETTINGS...: refuse to mix the results of two set-ups in one folder.
remember() {
    local file=$1/settings.txt
    shift
    mkdir -p "$(dirname "$file")"
    if [[ -e $file && $(<"$file") != "$*" ]]; then
        fail "$file holds other settings than these; choose a new OUT"
    fi
    echo "$*" >"$file"
}

# prepare FLAGS...: the corpus into $OUT/data.
prepare() {
    [[ -n ${CORPUS:-} ]] || fail "give the corpus as the first argument"
    [[ -e $CORPUS ]] || fail "$CORPUS: no such file or folder"
    local flags=("$@" --tokenizer "${TOKENIZER:-$MODEL}")
    [[ -z ${TRAIN_SIZE:-} ]] || flags+=(--max-train "$TRAIN_SIZE")
    [[ -z ${VOCABULARY_SIZE:-} ]] || flags+=(--vocabulary-size "$VOCABULARY_SIZE")
    [[ -z ${VALID_SIZE:-} ]] || flags+=(--max-valid "$VALID_SIZE")
    if [[ ! -e $OUT/data/manifest.json ]]; then
        rm -f "$OUT/settings.txt"
        whoru prepare "$CORPUS" --out "$OUT/data" "${flags[@]}"
    fi
    remember "$OUT" "$(cd "$(dirname "$CORPUS")" && pwd)/$(basename "$CORPUS")" "${flags[@]}"
}

# train RUN FLAGS...: on the GPUs that fairseq finds, else on the CPU; under torchrun if asked.
train() {
    local run=$1 launcher=(fairseq-train) keep=(--no-epoch-checkpoints)
    shift
    local model=(--arch "$ARCH")
    [[ $ARCH != whoru_bart* ]] || model+=(--pretrained "$MODEL")
    local flags=("${model[@]}" "$@" ${EXTRA_TRAIN_FLAGS[@]+"${EXTRA_TRAIN_FLAGS[@]}"})
    [[ -e $run/checkpoint_last.pt || -e $run/trained ]] || rm -f "$run/settings.txt"
    remember "$run" "${flags[@]}" ${AVERAGED:+"AVERAGED=$AVERAGED"}
    [[ ! -e $run/trained ]] || return 0
    rm -f "$run"/*.out "$run/average.pt"
    [[ -z ${AVERAGED:-} ]] || keep=(--keep-last-epochs "$AVERAGED")
    [[ -z ${TORCHRUN:-} ]] || read -ra launcher <<<"torchrun $TORCHRUN -m fairseq_cli.train"
    "${launcher[@]}" "$OUT/data" "${PLUGIN[@]}" --save-dir "$run" "${keep[@]}" \
        --save-interval-updates 500 --keep-interval-updates 1 --log-interval 20 "${flags[@]}" |
        tee -a "$run/train.log" >&2
    touch "$run/trained"
}

# last_model RUN: the path of its last checkpoint, or of the mean of its last $AVERAGED epochs.
last_model() {
    if [[ -z ${AVERAGED:-} ]]; then
        echo "$1/checkpoint_last.pt"
    elif [[ -e $1/average.pt ]] || whoru average "$1"/checkpoint[0-9]*.pt --out "$1/average.pt"; then
        echo "$1/average.pt"
    else
        return 2
    fi
}

# generate CHECKPOINT FILE.out FLAGS...: the test split's summaries.
generate() {
    local checkpoint=$1 stem=${2%.out}
    shift 2
    local flags=("$@" ${EXTRA_GENERATE_FLAGS[@]+"${EXTRA_GENERATE_FLAGS[@]}"})
    [[ ! -e $stem.out || $(<"$stem.flags") != "${flags[*]}" ]] || return 0
    fairseq-generate "$OUT/data" "${PLUGIN[@]}" --path "$checkpoint" "${flags[@]}" \
        >"$stem.partial"
    echo "${flags[*]}" >"$stem.flags"
    mv "$stem.partial" "$stem.out"
}

# score SYSTEMS...: on the paper's scale and stemmed, unless $SCORERS says otherwise.
score() {
    for scorer in ${SCORERS:-pltrdy rouge-score}; do
        whoru evaluate "$@" --references "$OUT/data/test.records.jsonl" --scorer "$scorer"
    done
}
