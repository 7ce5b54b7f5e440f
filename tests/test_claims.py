import numpy as np
import pytest

from sentlib import InputError, gap, score
from sentlib.claims import measures, verdicts
from sentlib.claims.claims import Claims
from sentlib.claims.deviations import Deviation, fidelity
from sentlib.runs.group import Runs, machine_marks, timed_on
from sentlib.runs.record import Cost, Facts, Record, quantize
from sentlib.stats import Estimate

SIZE = 10_000


@pytest.fixture
def runs(spec):
    """Made-up runs with given accuracies. ``None`` is a seed that has no record."""
    made = []

    def make(*accuracies, seconds=1.0, setup=(), **changes):
        made.append(None)
        specs, records = [spec.but(seed=seed, dense=len(made), **changes) for seed in range(len(accuracies))], {}
        for each, accuracy in zip(specs, accuracies, strict=True):
            if accuracy is not None:
                scores = np.eye(2)[(np.arange(SIZE) < accuracy * SIZE / 100).astype(int)]
                cost = Cost(train_seconds=seconds * (1 + each.seed / 100))
                facts = Facts(
                    key=each.key,
                    spec=each,
                    settings={},
                    environment=dict(setup),
                    train_size=1,
                    picks={"last": 1},
                    cost=cost,
                )
                split = {"test_rows": np.arange(SIZE), "test_labels": np.ones(SIZE, int)}
                records[each.key] = Record(
                    facts, {"test_1": quantize(scores), "extra_text": np.arange(SIZE + 100) % SIZE}, split
                )
        return Runs([[each] for each in specs], lambda each: records.get(each.key))

    return make


def verdicts_of(claims, **options):
    return [finding.verdict for finding in claims.findings(**options)]


def test_a_scores_interval_holds_only_possible_values(runs):
    wide, narrow = score(runs(60, 95)), score(runs(89.9, 90, 90.1))
    assert (wide.low, wide.value, wide.high) == (0, pytest.approx(77.5), 100)
    assert 89 < narrow.low < narrow.high < 91


def test_a_findings_sentence_says_when_seeds_are_missing(runs):
    claims = Claims()
    claims.level("early", runs(89.9, 90, 90.1, None), "Table 1", 90, SIZE)
    claims.level("whole", runs(89.9, 90, 90.1), "Table 1", 90, SIZE)
    early, whole = map(str, claims.findings())
    assert early.endswith("percent, on 3 of 4 seeds so far.")
    assert whole.endswith("percent.")


def test_levels(runs):
    claims, steady = Claims(), runs(89.9, 90, 90.1)
    for reported in (89.2, 88.9, 91.1):
        claims.level(f"reaches {reported}", steady, "Table 1", reported, SIZE)
    claims.level("noisy", runs(88, 90, 92), "Table 1", 90, SIZE)
    claims.level("two seeds", runs(90, 90, None), "Table 1", 90, SIZE)
    claims.level("no seed", runs(None, None, None), "Table 1", 90, SIZE)
    assert verdicts_of(claims) == ["reproduced", "exceeded", "not reproduced", "inconclusive", "not run", "not run"]
    assert "reproduced, at 90.00 (" in str(claims.findings()[0])


def test_a_verdict_on_fewer_seeds_than_planned_says_so(runs):
    claims = Claims()
    claims.level("reaches", runs(89.9, 90, 90.1, None, None), "Table 1", 90, SIZE)
    assert "3 of 5 seeds so far" in claims.findings()[0].detail


def test_comparisons(runs):
    claims, low, high = Claims(), runs(89.95, 90, 90.05), runs(91.95, 92, 92.05)
    claims.beats("as claimed", high, low, "Table 1")
    claims.beats("the other way", low, high, "Table 1")
    claims.beats("alike", runs(90, 90.02, 90.04), low, "Table 1")
    claims.beats("noisy", runs(89, 90.5, 92), low, "Table 1")
    assert verdicts_of(claims) == ["reproduced", "reversed", "no difference", "inconclusive"]
    assert "Smallest detectable gap" in claims.findings()[3].detail
    assert "Holm" not in str(claims.findings()[3])
    assert verdicts_of(claims, judged=False) == ["not judged"] * 4
    assert [finding.here for finding in claims.findings(judged=False)][:2] == ["holds", "reversed"]


def test_comparisons_that_are_not_run_stay_in_the_holm_family(runs):
    claims, a, b = Claims(), runs(90.5, 90.8, 91.1), runs(89.7, 90, 90.3)
    claims.beats("borderline", a, b, "Table 1")
    assert 0.01 < gap(a, b).p < 0.05
    assert verdicts_of(claims) == ["reproduced"]
    for number in range(4):
        claims.beats(f"waiting {number}", a, runs(None, None, None), "Table 1")
    assert verdicts_of(claims) == ["inconclusive"] + ["not run"] * 4
    assert "inconclusive after Holm’s correction, at +0.80 (+" in str(claims.findings()[0])


def test_costs_trends_and_statistics(runs):
    claims, quick, slow = Claims(), runs(90, 90, 90, timed=True), runs(90, 90, 90, seconds=2, timed=True)
    claims.faster("quick", quick, slow, "Table 1")
    claims.faster("slow", slow, quick, "Table 1")
    claims.faster("same", quick, runs(90, 90, 90, timed=True), "Table 1")
    claims.faster("untimed", quick, runs(90, 90, 90, seconds=2), "Table 1")
    claims.grows("rises", {size: runs(80 + size) for size in range(8)}, "Figure 1")
    claims.statistic("most", quick, "Table 1", lambda _: [True, True, False])
    claims.statistic("half", quick, "Table 1", lambda _: [True, False])
    claims.statistic("no result", quick, "Table 1", lambda _: [])
    assert verdicts_of(claims) == [
        "reproduced",
        "reversed",
        "inconclusive",
        "inconclusive",
        "reproduced",
        "reproduced",
        "not reproduced",
        "inconclusive",
    ]
    assert verdicts.side(Estimate(0.5), 1, above=False) == "inconclusive"


@pytest.mark.parametrize("other", [{"processor": "B"}, {"device": "GPU"}, {"cores": "one core"}])
def test_times_from_different_hardware_get_no_verdict(runs, other):
    claims, usual = Claims(), {"processor": "A", "device": "CPU", "cores": "two cores"}
    quick = runs(90, 90, 90, timed=True, setup=usual)
    for name, setup in (("alike", usual | {"commit": "later"}), ("unlike", usual | other)):
        claims.faster(name, quick, runs(90, 90, 90, seconds=2, timed=True, setup=setup), "Table 1")
    assert verdicts_of(claims) == ["reproduced", "inconclusive"]
    assert "cannot be compared" in claims.findings()[1].detail


def test_a_machine_is_named_once_though_only_networks_record_their_cores(runs):
    machine = {"processor": "A", "device": "CPU"}
    network, linear = runs(90, setup=machine | {"cores": "two cores"}), runs(90, setup=machine)
    assert timed_on(network, linear) == ("Timed on A, CPU. Networks had two cores.", True)


def test_times_from_several_machines_are_lettered(runs):
    old, new = runs(90, setup={"processor": "Old"}), runs(90, setup={"processor": "New", "cores": "two cores"})
    assert machine_marks({"one": [old], "two": [old]}) == ({}, "Timed on Old.")
    marks, key = machine_marks({"one": [old], "two": [new], "three": [old], "both": [old, new]})
    assert marks == {"one": "A", "two": "B", "three": "A", "both": "C"}
    assert "A: Timed on Old. B: Timed on New. Networks had two cores. C: Timed on New and on Old." in key


def test_runs_are_complete_only_with_every_seed(runs):
    assert runs(90, 90).complete
    assert not runs(90, None).complete


def test_a_model_that_gives_one_answer_is_pointed_out(runs):
    claims = Claims()
    claims.beats("learnt nothing", runs(100, 100, 100), runs(100, 100, 100), "Table 1")
    claims.beats("learnt", runs(91, 91, 91), runs(90, 90, 90), "Table 1")
    assert ["the same class" in finding.detail for finding in claims.findings()] == [True, False]
    assert [finding.here for finding in claims.findings(judged=False)] == ["", "holds"]


def test_a_comparison_never_mixes_layers(runs):
    with pytest.raises(InputError, match="mixes layers or batching"):
        Claims().beats("unfair", runs(90), runs(90, layers="stock"), "Table 1")


def test_repeated_texts_are_priced(runs):
    made = runs(90, 90, 90)
    assert score(measures.unseen(made, made)).value == pytest.approx(100 * 8900 / 9900)
    price = measures.worth_of_repeats(made, made)
    assert 0 < price.low < 90 - 100 * 8900 / 9900 < price.high


def test_fidelity_is_the_weakest_label():
    def of(*kinds):
        return fidelity(Deviation(kind, "", "", "", bool) for kind in kinds)

    assert [of("guess", "departure"), of("stand-in"), of("stand-in", "guessed size")] == [
        "as stated",
        "stand-in",
        "reconstruction",
    ]
