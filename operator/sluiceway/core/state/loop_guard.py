"""What preemption has done in a tree since the last input from outside. It is what makes a chain of evictions end."""

import math

# A short chain may undo a preemptor now and then, as it does under Kueue.
PATIENCE = 2
SAVED_OVERSHOOTS = 4


class LoopGuard:
    def __init__(self, overshoots: float) -> None:
        # Under LessThanInitialShare a victim's queue may end below the preemptor's, and then preempts in its turn.
        # Among many queues that spreads to dozens of evictions, so there each input pays for one such preemption.
        self._overshoots = overshoots
        self._victims: dict[str, set[str]] = {}  # by preemptor
        self._undone = 0  # preemptors that another queue has evicted in their turn

    def note(self, preemptor: str, victim: str, *, across_queues: bool) -> None:
        self._victims.setdefault(preemptor, set()).add(victim)
        if across_queues and self._victims.get(victim):
            self._undone += 1

    def spare(self, preemptor: str, victim: str) -> None:
        self._victims.get(preemptor, set()).discard(victim)

    def repeats(self, preemptor: str, victim: str) -> bool:
        return victim in self._victims.get(preemptor, ())

    def borrows_in_vain(self) -> bool:
        """Whether workloads keep evicting others to run on borrowed quota, only to have that taken back."""
        return self._undone >= PATIENCE

    def may_overshoot(self) -> bool:
        return self._overshoots >= 1

    def note_overshoot(self) -> None:
        self._overshoots -= 1

    def note_rest(self) -> None:
        if self._overshoots < math.inf:
            self._overshoots = min(self._overshoots, SAVED_OVERSHOOTS)

    def note_input(self) -> None:
        self._overshoots += 1
        self._victims.clear()
        self._undone = 0
