from ..partition.problem import Problem
from .hand_set import weigh


class Survey:
    def __init__(self, problem: Problem, width: int) -> None:
        self.cut_scores = problem.cut_scores + problem.tuning.trust * weigh(problem).cut_scores
