"""CoCo+ between contexts, with partial knowledge, on one pair, and on dependent rows."""

from dataclasses import replace

import numpy as np
import pytest

from coco.knowledge import Question
from synth.linear import BatchEffect, RepeatedMeasures, Serial, Sites
from tests.plus.tables import detect, finding, is_rare, rng, table


def batches(seed, confounded=True):
    levels = rng(1000 + seed).normal(size=(20, 5))

    def make(noise, context):
        batch, *own = levels[context] * [confounded, 0.4, 0.4, 1, 1]
        a = batch + own[0] + noise()
        return {"a": a, "b": a - batch + own[1] + noise(), "c": own[2] + noise(), "d": a + own[3] + noise()}

    return table(make, (80,) * 20, seed)


def test_a_batch_effect_is_found_behind_an_edge():
    found = [detect(batches(seed), ["ab", "ad"]) for seed in range(10)]
    assert is_rare((each.groups != (("a", "b"),) for each in found), 0.1)
    explanation = next(each.explanations[0] for each in found if each.groups == (("a", "b"),))
    assert explanation.seen == "between" and len(explanation.witnesses[0].points) == 20
    assert "the level of a and the level of b correlate at -0." in explanation.witnesses[0].text


def test_tiers_alone_find_a_batch_effect_and_bound_the_learned_graph():
    tiers = (("a", "c"), ("b", "d"))
    found = [detect(batches(seed), None, tiers=tiers) for seed in range(8)]
    assert is_rare((not finding(each, "ab").confounded for each in found), 0.1)
    assert not any(source in "bd" and target in "ac" for each in found for source, target in each.graph.edges)


def test_with_no_graph_comovement_counts_only_where_no_order_explains_it():
    def make(noise, context):
        a = levels[context, 0] + noise()
        return {"a": a, "b": levels[context, 0] + noise(), "c": levels[context, 1] + noise()}

    def chain(noise, context):
        a = levels[context, 0] + noise()
        return {"a": a, "b": a / 3 + noise()}

    levels = np.column_stack([np.linspace(-2, 2, 20), np.resize([1, -1, -1, 1], 20)])
    assert detect(table(make, (100,) * 20), None).groups == (("a", "b"),)
    assert not detect(table(chain, (100,) * 20), None).flagged


@pytest.mark.parametrize("knowledge", ["tiers", "partial", "both"])
def test_an_edge_that_may_exist_is_no_evidence(knowledge):
    def alarms(seed):
        dataset = BatchEffect(n_contexts=8, n_variables=5, confounded=False).sample(rng(seed))
        order, some = dataset.truth.graph.causal_order(), dataset.truth.graph.directed[::2]
        tiers = None if knowledge == "partial" else (order[:2], order[2:])
        detection = detect(dataset.data, None if knowledge == "tiers" else some, tiers=tiers, partial=True)
        assert knowledge == "tiers" or detection.graph.edges >= set(some)
        return detection.flagged

    assert is_rare(map(alarms, range(15)))


def trial(noise, _, direct=0):
    z, x, hidden = np.sign(noise()), noise(), noise()
    t = z + x + hidden + noise()
    return {"z": z, "x": x, "t": t, "y": t + x + direct * z + hidden * (direct == 0) + noise()}


def test_a_randomised_variable_is_never_a_child():
    detection = detect(
        table(lambda noise, context: trial(noise, context, 1)), ["zt", "xt", "xy"], randomised=("z",)
    )
    assert not any("z" in pair for pair in detection.flagged)
    assert not detect(table(trial), None, randomised=("z",)).graph.parents("z")


def ask(dataset):
    return detect(dataset.data, None, question=dataset.truth.question).question


@pytest.mark.parametrize("binary", [False, True])
def test_a_treatment_and_an_outcome_get_a_verdict_from_the_contexts(binary):
    confounded = [ask(Sites(100, 50, binary=binary).sample(rng(seed))) for seed in range(6)]
    assert is_rare((answer.verdict != "confounded" for answer in confounded), 0.1)
    clean = [ask(Sites(15, 60, False, binary).sample(rng(seed))) for seed in range(40)]
    assert is_rare(answer.verdict == "confounded" for answer in clean)
    assert all("would have shown" in answer.reason for answer in clean if answer.verdict == "no_sign")


def test_an_instrument_answers_where_the_contexts_cannot():
    data, question = table(trial), Question("t", "y", ("x",))
    answer = detect(data.select("xty"), None, question=question).question
    assert (answer.verdict, answer.pvalue) == ("cannot_tell", None) and "instrument" in answer.reason
    detection = detect(data, None, question=replace(question, instrument="z"), randomised=("z",))
    assert detection.question.verdict == "confounded" and detection.groups == (("t", "y"),)
    assert finding(detection, "ty").pvalue == detection.question.pvalue < 1e-6


def test_a_valid_instrument_of_an_unconfounded_treatment_shows_no_sign():
    def make(noise, _):
        z = noise()
        t = z + noise()
        return {"z": z, "t": t, "y": np.tanh(t) + noise()}

    question = Question("t", "y", instrument="z")
    answers = (detect(table(make, seed=seed), None, question=question).question for seed in range(20))
    assert is_rare(answer.verdict != "no_sign" for answer in answers)


@pytest.mark.parametrize(
    "generator", [Serial(autocorrelation=0.9), RepeatedMeasures()], ids=["series", "visits"]
)
def test_dependent_rows_raise_no_alarms_and_hide_no_cause(generator):
    def found(confounded, seed, told=True):
        dataset = replace(generator, confounded=confounded).sample(rng(seed))
        return detect(dataset.data, dataset.truth.graph if told else None).flagged

    assert is_rare(found(False, seed) for seed in range(25))
    assert is_rare(found(False, seed, told=False) for seed in range(4))
    assert is_rare((not found(True, seed) for seed in range(10)), 0.1)


def test_properties_of_classes_are_not_counted_once_for_each_pupil():
    def make(noise, _):
        size, experience = np.round(5 * noise()[:8]).reshape(2, 4).repeat(20, axis=1)
        return {"small": size > 0, "experience": experience, "score": experience / 5 + noise()}

    def shuffled(seed):
        data = table(make, (80,) * 30, seed)
        return data.take(np.concatenate([rng().permutation(range(s.start, s.stop)) for s in data.slices]))

    assert is_rare(detect(shuffled(seed), [("experience", "score")]).flagged for seed in range(15))
    assert detect(replace(shuffled(0), independent=True), [("experience", "score")]).flagged
