from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from lzproofs.errors import InputError
from lzproofs.machine import cpu_time
from lzproofs.studies.mdp_strategies import every_policy, mdps, policies
from lzproofs.verify import Budget, Property, at_most
from lzproofs.verify import strategies as made

few = settings(max_examples=25, deadline=None, derandomize=True, database=None)


def run(test, **strategies):
    return Property(test, strategies).outcome(Budget(cpu_time() + 600))


@few
@given(
    made.symmetric_matrices((1, 4)), made.psd_matrices((1, 3)), made.psd_matrices(3, definite=True)
)
def test_matrices_have_their_types(symmetric, psd, pd):
    assert all((each == each.T).all() for each in (symmetric, psd, pd))
    assert sympy.Matrix(psd).is_positive_semidefinite and sympy.Matrix(pd).is_positive_definite
    assert {type(x) for each in (symmetric, psd, pd) for x in each.flat} == {Fraction}


@few
@given(made.stochastic_matrices((1, 4)), made.stochastic_matrices(2, 3, floor="1/5"))
def test_rows_are_distributions(chain, policy):
    assert chain.shape == (len(chain),) * 2 and policy.shape == (2, 3)
    assert all(sum(row) == 1 for row in (*chain, *policy))
    assert chain.min() >= 0 and policy.min() >= Fraction(1, 5)


@few
@given(mdps(), st.data())
def test_a_policy_takes_available_actions(mdp, data):
    mixed, sure = (np.array(data.draw(policies(mdp, each))) for each in (False, True))
    assert all(sum(row) == 1 for row in mixed) and set(sure.flat) <= {0, 1}
    assert {tuple(each.argmax(axis=1)) for each in (mixed, sure)} <= set(every_policy(mdp))


def test_a_false_matrix_claim_is_refuted_with_nested_lists():
    result = run(
        lambda A, x: at_most(x @ A @ x, A[0, 0] * (x @ x)),
        A=made.psd_matrices(2),
        x=made.vectors(2),
    )
    A, x = (np.vectorize(Fraction)(result.counterexample[name]) for name in "Ax")
    assert result.verdict == "refuted" and x @ A @ x > A[0, 0] * (x @ x)


@pytest.mark.parametrize(("divisor", "verdict"), [(4, "supported"), (5, "refuted")])
def test_the_variance_of_a_bounded_variable(divisor, verdict):
    laws = made.finite_laws(made.probabilities())
    assert (
        run(lambda law: at_most(law.variance(), Fraction(1, divisor)), law=laws).verdict == verdict
    )


def test_a_joint_law():
    law = made.FiniteLaw(((0, 1), (2, 1)), (Fraction(1, 4), Fraction(3, 4)))
    assert law.probability(lambda x, y: x > y) == Fraction(3, 4)
    assert (law.mean(lambda x, y: x * y), law.variance(lambda x, y: x)) == (1.5, 0.75)


@pytest.mark.parametrize("size", [0, (3, 2), 1.5, (1, 2, 3)])
@pytest.mark.parametrize("make", [made.vectors, made.psd_matrices, made.stochastic_matrices])
def test_a_bad_size_is_refused(make, size):
    with pytest.raises(InputError, match="a size must be"):
        make(size)
