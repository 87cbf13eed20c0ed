"""First Orchard: pick all the fruit together, before the raven gets to it.

A co-operative game for small children, by Anneliese Farkaschovsky (HABA). Four trees hold four
fruits each. Roll the die. A colour picks one fruit from that tree, if any is left. The basket picks
one from **any tree**. The raven takes a step, and everyone loses if it reaches the orchard.
"""

from oddsmith import Die, Guide, Rules, setting, shared

TREES = ("red", "green", "yellow", "blue")
DIE = Die([*TREES, "basket", "raven"])


class FirstOrchard(Rules):
    players = setting(2, low=1, high=4)
    fruits = setting(4, "on each tree", low=1, high=10)
    steps = setting(6, "that the raven needs", low=1, high=12)

    trees = shared(fruits, length=len(TREES))
    raven = shared()

    guide = Guide(events={"raven": "the raven takes a step"})

    def teams(self):
        return [range(self.players)]

    def turn(self, me):
        face = self.roll(DIE)
        if face == "raven":
            self.event("raven")
            self.raven += 1
            return
        if face == "basket":
            face = self.choose(tree for tree, left in zip(TREES, self.trees, strict=True) if left)
        tree = TREES.index(face)
        self.trees[tree] = max(0, self.trees[tree] - 1)

    def over(self):
        return self.raven == self.steps or not any(self.trees)

    def payoff(self, seat):
        return self.raven < self.steps
