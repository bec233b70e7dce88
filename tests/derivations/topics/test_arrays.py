import mpmath as mp
import numpy as np
import pytest
from scipy import special, stats

from derivations import arrays

pytestmark = pytest.mark.filterwarnings("error")

LOGITS = [-800.0, -40.0, -1.5, 0.0, 1e-9, 40.0, 800.0]
PROBABILITIES = [0.0, 1e-300, 1e-17, 0.3, 1 - 1e-16, 1.0]


@pytest.fixture(autouse=True)
def enough_digits_for_a_logit_of_800():
    with mp.workdps(800):
        yield


def assert_close(found, expected):
    """Relative error only, so that a tiny value cannot pass as 0."""
    expected = np.array(expected, dtype=float)
    np.testing.assert_allclose(found, expected, rtol=1e-12, atol=0, equal_nan=False)


def surprise(weight, p):
    return -weight * mp.log(p) if weight else 0


def test_entropy_and_information_up_to_the_endpoints():
    exact = list(map(mp.mpf, PROBABILITIES))
    assert_close(arrays.information(PROBABILITIES), [surprise(1, p) for p in exact])
    entropies = [surprise(p, p) + surprise(1 - p, 1 - p) for p in exact]
    assert_close(arrays.bernoulli_entropy(PROBABILITIES), entropies)
    assert_close(
        arrays.bernoulli_entropy(PROBABILITIES, unit="bits"), [h / mp.log(2) for h in entropies]
    )


@pytest.mark.parametrize("y", [0, 1])
def test_binary_loss_up_to_the_endpoints(y):
    losses = [surprise(y, p) + surprise(1 - y, 1 - p) for p in map(mp.mpf, PROBABILITIES)]
    assert_close(arrays.binary_cross_entropy(y, PROBABILITIES), losses)
    assert_close(arrays.bernoulli_cross_entropy(y, PROBABILITIES), losses)
    assert_close(arrays.bernoulli_kl(y, PROBABILITIES), losses)


@pytest.mark.parametrize("y", [0, 1])
def test_binary_results_at_extreme_logits(y):
    phat = [mp.sigmoid(z) for z in LOGITS]
    assert_close(arrays.sigmoid(LOGITS), phat)
    assert_close(arrays.sigmoid_derivative(LOGITS), [p * (1 - p) for p in phat])
    losses = [-mp.log(p if y else 1 - p) for p in phat]
    assert_close(arrays.binary_cross_entropy_from_logit(y, LOGITS), losses)
    assert_close(arrays.binary_gradient(y, LOGITS), [p - y for p in phat])
    assert_close(arrays.squared_error_gradient(y, LOGITS), [(p - y) * p * (1 - p) for p in phat])


@pytest.mark.parametrize("first", LOGITS)
@pytest.mark.parametrize("y", [[1, 0, 0], [0, 0, 1]])
def test_softmax_results_at_extreme_logits(first, y):
    z = [first, 0.0, -2.0]
    phat = [mp.exp(each) / mp.fsum(map(mp.exp, z)) for each in z]
    assert_close(arrays.softmax(z), phat)
    assert_close(arrays.categorical_cross_entropy_from_logits(y, z), -mp.log(phat[y.index(1)]))
    assert_close(
        arrays.softmax_gradient(y, z), [p - label for p, label in zip(phat, y, strict=True)]
    )
    jacobian = [[phat[i] * ((i == j) - phat[j]) for j in range(3)] for i in range(3)]
    assert_close(arrays.softmax_jacobian(z), jacobian)


def test_batches_run_on_the_last_axis():
    random = np.random.default_rng(0)
    z, P, Q = random.normal(size=(2, 5, 3)), *random.dirichlet([1, 1, 1], size=(2, 5))
    assert_close(arrays.softmax(z), special.softmax(z, axis=-1))
    assert_close(arrays.entropy(P), stats.entropy(P, axis=-1))
    assert_close(arrays.kl_divergence(P, Q[0]), stats.entropy(P, Q[0], axis=-1))
    assert_close(arrays.cross_entropy(P, Q), -special.xlogy(P, Q).sum(axis=-1))
    assert arrays.softmax_jacobian(z).shape == (2, 5, 3, 3)


def test_outcomes_of_probability_zero():
    assert_close(arrays.entropy([0, 1, 0]), 0)
    assert_close(arrays.kl_divergence([[0, 1], [0.5, 0.5]], [0, 1]), [0, np.inf])
    assert_close(arrays.cross_entropy([[0, 1], [0.5, 0.5]], [0, 1]), [0, np.inf])


def test_the_multiclass_loss_of_probabilities():
    phat = [[0.2, 0.8], [0, 1], [1, 0]]
    assert_close(arrays.categorical_cross_entropy([0, 1], phat), [-np.log(0.8), 0, np.inf])


def test_the_divergence_of_close_distributions_is_not_lost_in_their_rounding():
    # The floats of the second distribution do not sum to 1 exactly.
    found = arrays.kl_divergence([0.3, 0.7], [0.3 + 1e-9, 0.7 - 1e-9])
    assert found == pytest.approx(1e-18 / (2 * 0.3 * 0.7), rel=1e-5, abs=0)


def test_the_normal_distribution():
    x = np.array([-3, 0.5, 10])
    assert_close(arrays.normal_density(x, 1, 2), stats.norm(1, 2).pdf(x))
    assert_close(arrays.normal_information([*x, 800], 1, 2), -stats.norm(1, 2).logpdf([*x, 800]))


def test_published_values():
    # Wikipedia, "Kullback-Leibler divergence"
    binomial, uniform = np.array([9, 12, 4]) / 25, np.ones(3) / 3
    assert arrays.kl_divergence(binomial, uniform) == pytest.approx(0.0852996, abs=5e-8)
    assert arrays.kl_divergence(uniform, binomial) == pytest.approx(0.097455, abs=5e-7)
    # Stanford CS231n, "Linear classification"
    assert arrays.softmax([1, -2, 0]).round(2).tolist() == [0.71, 0.04, 0.26]
    assert arrays.softmax([123, 456, 789])[2] == 1
    # scikit-learn, `log_loss`
    losses = arrays.binary_cross_entropy([1, 0, 0, 1], [0.9, 0.1, 0.2, 0.65])
    assert losses.mean() == pytest.approx(0.21616, abs=5e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: arrays.bernoulli_entropy([0.5, 1.2]), "1.2"),
        (lambda: arrays.entropy([0.3, 0.3]), "0.6"),
        (lambda: arrays.kl_divergence([0.5, 0.5], [0.3, 0.3]), "0.6"),
        (lambda: arrays.binary_gradient(2, 0.0), "y"),
        (lambda: arrays.softmax_gradient([1, 1], [0.0, 0.0]), "y"),
        (lambda: arrays.information(0.5, unit="bit"), "'nats' or 'bits'"),
    ],
)
def test_values_outside_the_domain_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call()
