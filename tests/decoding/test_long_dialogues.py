import json
from dataclasses import replace

import pytest
from commands import CORPUS, TINY, fairseq

from fairseq_whoru import Search, Summarizer, read
from fairseq_whoru.decoding.stages import in_stages
from fairseq_whoru.encoding.subwords import BOS, EOS
from fairseq_whoru.readers.records import to_record


def meeting(times):
    chats = read(CORPUS / "train.jsonl")
    return replace(chats[0], turns=tuple(turn for chat in chats * times for turn in chat.turns))


def first_words(parts, search):
    return [[BOS, *part.tokens[1 : 1 + min(30, search.max_len_b)], EOS] for part in parts]


@pytest.mark.parametrize(
    ("search", "tokens", "bounds"),
    [
        (Search(), 300, (5, 100)),
        (Search(), 7024, (205, 600)),
        (Search(), 10**6, (250, 1000)),
        (Search(length=20), 7024, (20, 40)),
        (Search(max_len_b=50), 7024, (50, 50)),
        (Search(min_len=150), 300, (150, 150)),
    ],
)
def test_the_length_follows_the_input(search, tokens, bounds):
    assert search.bounds(tokens) == bounds


@pytest.mark.parametrize(("search", "stages"), [(Search(), 1), (Search(length=10), 2)])
def test_stages_read_every_token_and_keep_to_the_length(tiny_checkpoint, search, stages):
    encoder = Summarizer.load(tiny_checkpoint).encoder
    (source,) = encoder.encode([meeting(4)], "")
    calls = []

    def watched(parts, search):
        calls.append([token for part in parts for token in part.tokens if token > EOS])
        assert all(part.chunks == 1 for part in parts)
        return first_words(parts, search)

    summary = in_stages(source, encoder.fit, search, watched)
    assert calls[0] == source.tokens[source.tokens > EOS].tolist()
    assert len(calls) == stages
    assert len(summary) - 2 == (30 * source.chunks if stages == 1 else 20)


@pytest.mark.parametrize("times", [20, 40, 100])
def test_a_further_stage_does_not_leave_a_longer_meeting_a_short_summary(tiny_checkpoint, times):
    encoder = Summarizer.load(tiny_checkpoint).encoder
    (source,) = encoder.encode([meeting(times)], "")
    assert 30 * source.chunks > 1000
    assert 300 <= len(in_stages(source, encoder.fit, Search(), first_words)) - 2 <= 1000


@pytest.mark.parametrize("trained_on_meetings", [False, True])
def test_the_commands_agree_on_a_meeting(
    whoru, tiny_data, tiny_checkpoint, tmp_path, trained_on_meetings
):
    dialogues, checkpoint = [meeting(1), read(CORPUS / "test.jsonl")[0]], tiny_checkpoint
    (tmp_path / "corpus").mkdir()
    for split, part in (("train", dialogues[:1]), ("test", dialogues)):
        (tmp_path / "corpus" / f"{split}.json").write_text(json.dumps(list(map(to_record, part))))
    whoru("prepare", tmp_path / "corpus", "--out", tmp_path / "data", "--tokenizer", tiny_data)
    if trained_on_meetings:
        flags = ["--pretrained", checkpoint, "--max-update", 1, "--disable-validation"]
        fairseq("train", tmp_path / "data", *TINY[:2], *flags, "--save-dir", tmp_path)
        checkpoint = tmp_path / "checkpoint_last.pt"
    summarizer = Summarizer.load(checkpoint)
    assert summarizer.encoder.fit.chunks_at_once == (3 if trained_on_meetings else 1)
    found = fairseq("generate", tmp_path / "data", "--path", checkpoint).lines()
    assert found == list(summarizer.summarize_all(dialogues))
    assert all(found)
