"""Makes a failing program smaller while it still fails in the same way."""

from oracle import Oracle, Trial
from tree import shrink_tree
from verdict import Outcome, Verdict


class Shrinker:
    def __init__(self, oracle: Oracle, trial: Trial) -> None:
        self.oracle = oracle
        self.trial = trial
        self.program = trial.program
        self.verdict = trial.verdict

    def still_fails(self) -> bool:
        self.oracle.judge(self.trial)
        verdict = self.trial.verdict
        if verdict.outcome != Outcome.BUG or verdict.headline() != self.verdict.headline():
            return False
        self.verdict = verdict
        return True

    def shrink_sizes(self) -> None:
        sizes = self.program.runs[0]
        for name, size in sizes.items():
            for sizes[name] in [each for each in (1, 2, 3, 4, 5, 7, 8, 33, 131) if each < size]:
                if self.still_fails():
                    break
            else:
                sizes[name] = size

    def shrink(self) -> Verdict:
        program = self.program
        program.runs = [program.runs[self.verdict.runs]]
        self.shrink_sizes()
        coarse = ("statement", "directive")
        for kinds in (coarse, (*coarse, "clause", "expression")):
            for root in (program.body, program.callees):
                shrink_tree(root, kinds, self.still_fails)
        self.shrink_sizes()
        return self.verdict
