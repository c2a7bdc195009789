"""Groups that grow by joining, but never across a line that was drawn between two members."""

from collections.abc import Hashable


class Partition:
    """Union-find over the numbers below `size`."""

    def __init__(self, size: int) -> None:
        self._parent = list(range(size))
        self._sides: dict[int, dict[Hashable, Hashable]] = {}

    def root(self, member: int) -> int:
        parent = self._parent
        while parent[member] != member:
            parent[member] = parent[parent[member]]
            member = parent[member]
        return member

    def place(self, member: int, line: Hashable, side: Hashable) -> None:
        """Puts a member's group on one side of a line, unless it is on a side already."""
        self._sides.setdefault(self.root(member), {}).setdefault(line, side)

    def is_placed(self, member: int) -> bool:
        return self.root(member) in self._sides

    def apart(self, left: int, right: int) -> bool:
        few, many = sorted((self._sides.get(self.root(member), {}) for member in (left, right)), key=len)
        return any(many.get(line, side) != side for line, side in few.items())

    def join(self, left: int, right: int) -> bool:
        """Whether the two are in one group afterwards."""
        left, right = self.root(left), self.root(right)
        if left == right:
            return True
        if right in self._sides:
            if self.apart(left, right):
                return False
            if len(self._sides[right]) > len(self._sides.get(left, ())):
                left, right = right, left
            self._sides[left].update(self._sides.pop(right, {}))
        self._parent[right] = left
        return True
