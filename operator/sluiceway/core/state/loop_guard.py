"""What preemption has done in a tree since the last input from outside. It is what makes a chain of evictions end."""

# A short chain may undo a preemptor now and then, as it does under Kueue.
PATIENCE = 2


class LoopGuard:
    def __init__(self) -> None:
        self._victims: dict[str, set[str]] = {}  # by preemptor
        self._undone = 0  # preemptors that another queue has evicted in their turn

    @property
    def holds_back(self) -> bool:
        return bool(self._victims)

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

    def clear(self) -> bool:
        """True if it may have held anybody back."""
        held_back = self.holds_back
        self._victims.clear()
        self._undone = 0
        return held_back
