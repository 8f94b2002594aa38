"""Intervals and tests, on numbers whose truth is known."""

import numpy as np
import pytest
import simulation

from gametime_results.tables.statistics import Sample, estimate, holm


def test_templates_that_fail_together_widen_the_interval_and_order_does_not_matter():
    scores, templates = np.repeat([1, 1, 5, 5, 5, 5], 8), np.repeat(list("abcdef"), 8)
    by_item, by_template = estimate([Sample.of(scores)]), estimate([Sample.of(scores, templates)])
    assert by_template.high - by_template.low > 2 * (by_item.high - by_item.low)
    assert estimate([Sample.of(scores[::-1])]).low == pytest.approx(by_item.low)


def test_a_steady_difference_is_found_in_few_templates_but_one_templates_is_not():
    templates = np.repeat(list("abcde"), 12)
    assert simulation.p_of(np.tile([-2, -3, -2, -1, -2], 12), templates) < 0.001
    assert simulation.p_of(np.repeat([-4, 0, 0, 0, 0], 12), templates) > 0.05


def test_holms_adjustment():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize("shape", simulation.SHAPES)
def test_intervals_cover_the_truth_without_covering_everything(shape):
    assert 0.925 <= simulation.coverage(shape, "release, 100", trials=400)[0] <= 0.98


def test_equal_scores_have_an_interval_with_a_width_that_stays_on_the_scale():
    top, middle = estimate([Sample.of([5] * 25)]), estimate([Sample.of([3] * 25)])
    assert (top.low < 4.6, top.high) == (True, 5) and middle.low < 2.9 < 3.1 < middle.high


def test_overall_covers_the_truth_for_small_families_of_every_shape():
    assert simulation.overall_coverage("suite, 20", trials=200) >= 0.92


def test_equal_models_are_seldom_called_different_and_a_real_gain_is_found():
    assert simulation.false_alarms("spread", "release, 25", trials=40) <= 0.1
    assert simulation.power("release, 250", trials=50, agreement=0.7)[1] > 0.85
