import time

import z3

from lzproofs.verify.kernel.smt import check_within


def test_a_hard_query_is_ended_and_leaves_z3_usable():
    pigeons, solver = z3.Ints([f"p{i}" for i in range(30)]), z3.SimpleSolver()
    solver.add(z3.Distinct(pigeons), *(z3.And(p > 0, p < 30) for p in pigeons))
    assert check_within(solver, 0) == check_within(solver, 0.05) == z3.unknown
    solver.add(pigeons[0] < 0)
    assert check_within(solver, 60) == z3.unsat


def test_waiting_for_the_processor_does_not_end_a_query():
    class Descheduled:
        answer = z3.unsat

        def check(self):
            time.sleep(0.3)
            return self.answer

        def interrupt(self):
            self.answer = z3.unknown

    assert check_within(Descheduled(), 0.1) == z3.unsat
