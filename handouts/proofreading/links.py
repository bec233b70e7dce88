"""One chain of a display: which of its links are claims, and what its first tells of a symbol."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile

from derivations import FormulaError
from derivations.engine import Call, Definition, Node, Relation, names_in
from derivations.engine.reading import Chain, Doubts, Misfit, is_sealed, key_of, keys_in, reading_of

from .context import Context, as_definition, letters_of
from .judge import Role, Step
from .leads import Lead
from .rulings import Ruling, of_shapes, skipped

CHECKED = ("=", "~=", "<", "<=", ">", ">=")
_UNCHECKED = {"∝": "a proportion", "←": "an assignment", "⟵": "an assignment"}
_UNCHECKED |= {":=": "a definition", "in": "a declaration", "~": "a declaration"}
_MAX_DOUBTS = 8


class Links:
    def __init__(self, chain: Chain, context: Context, lead: Lead) -> None:
        self.chain, self.context = chain, context
        self.doubts = Doubts()
        self.found: list[Ruling] = []
        self.trees = self._trees(self.doubts)
        self.lead = replace(lead, limit=lead.limit or "".join(self.doubts.guesses[:1]))
        self.read = [tree if isinstance(tree, Node) else None for tree in self.trees]

    def _trees(self, doubts: Doubts) -> list[Node | FormulaError]:
        formulas = self.chain.formulas
        grammar = self.context.grammar([atom for formula in formulas for atom in formula])
        grammar.doubts = doubts
        trees: list[Node | FormulaError] = []
        for formula in formulas:
            try:
                trees.append(grammar.formula(formula))
            except FormulaError as error:
                trees.append(error)
        return trees

    def rulings(self) -> list[Ruling]:
        """One for each relation, with its line. The context then takes in what the chain says."""
        found = self.found
        found.append(self._of_the_first())
        for position in range(2, len(self.trees)):
            if found[-1].status != "refuted":
                ruling = self._ruling(position - 1, position, "link")
            # One wrong formula breaks two links, and is one finding.
            elif not (ruling := self._ruling(position - 2, position, "link")).holds:
                ruling = self._ruling(position - 1, position, "link")
                if ruling.status == "refuted":
                    ruling = skipped("it follows a wrong formula")
            found.append(ruling)
        if found[0].status == "skipped" and self.chain.relations[0] in ("=", ":="):
            sound = [*takewhile(lambda each: each.status != "refuted", found)]
            self._take_in(len(sound) - any(x.is_of_the_left for x in found[len(sound) :][:1]))
        lines = (self._line_of(n - each.is_of_the_left) for n, each in enumerate(found, 1))
        return [replace(x, line=x.line or line) for x, line in zip(found, lines, strict=True)]

    def _of_the_first(self) -> Ruling:
        relation, right = self.chain.relations[0], self.read[1]
        line = self._definition(right) if relation in ("=", ":=") else None
        if not line:
            return self._ruling(0, 1, "opening")
        if relation == "=" and key_of(line) in self.context.known().definitions:
            return self._ruling(0, 1, "restatement")
        # With `d = exp(-n)` above it, `n = -log(d)` is a claim. An update is none.
        is_solved = self.context.is_circular(line) and key_of(line) not in keys_in(line.body)
        if relation == "=" and is_solved:
            return self._ruling(0, 1, "opening")
        return (right and self._of_shapes(right)) or skipped("a definition")

    def _definition(self, right: Node | None) -> Definition | None:
        """`f(a) = ...` is none if `a` is defined, or is not used: it is a value of a known `f`."""
        line, defined = as_definition(self.chain.formulas[0], right), self.context.defined
        if line and right and isinstance(line.target, Call) and (old := defined.get(key_of(line))):
            new = names_in(line.target) - names_in(old.line.target)
            if new & defined.keys() or not new <= names_in(right) or not names_in(right):
                return None
        return line

    def _ruling(self, first: int, second: int, role: Role) -> Ruling:
        relations, left, right = self.chain.relations, self.trees[first], self.trees[second]
        if self.lead.is_silenced:
            return skipped("a comment silences it")
        if (relation := relations[second - 1]) not in CHECKED:
            return skipped(_UNCHECKED.get(relation, "its relation is not checked"))
        if isinstance(left, FormulaError) or isinstance(right, FormulaError):
            return skipped(str(left if isinstance(left, FormulaError) else right))

        def is_bridged() -> bool:
            goes_on = relations[second : second + 1] == ["="] and second == first + 1
            return goes_on and self._ruling(first, second + 1, role).holds

        others = partial(self._others, first, second)
        is_sound = role == "restatement" or any(x.holds for x in self.found[:first][-1:])
        step = Step(
            left, relation, right, self.context, self.lead, role, is_sound, others, is_bridged
        )
        return step.ruling()

    def _others(self, first: int, second: int) -> Iterator[tuple[Node, Node]]:
        for doubt in [*dict.fromkeys(self.doubts.met)][:_MAX_DOUBTS]:
            turned = self._trees(Doubts(doubt))
            left, right = turned[first], turned[second]
            is_other = (left, right) != (self.trees[first], self.trees[second])
            if isinstance(left, Node) and isinstance(right, Node) and is_other:
                yield left, right

    def _of_shapes(self, tree: Node) -> Ruling | None:
        """A definition claims nothing, but its products must fit."""
        context = self.context
        shapes = {k: shape for k, shape in context.shapes.items() if k in context.recent_shapes}
        try:
            if any(shapes.values()) and not (self.lead.is_silenced or self.lead.limit):
                reading_of(
                    [tree], replace(context.known(), definitions={}, shapes=shapes), Doubts()
                )
        except FormulaError as error:
            if isinstance(error, Misfit) and context.are_apart(error.stated):
                return of_shapes(error)
        return None

    def _take_in(self, sound_links: int) -> None:
        """The first link was no identity, so it says something of its symbols."""
        context, chain, left = self.context, self.chain, self.read[0]
        equations = [*takewhile(lambda each: each in ("=", ":="), chain.relations[:sound_links])]
        equal = [] if self.doubts.guesses else [*filter(None, self.read[1 : 1 + len(equations)])]
        # `J = -log p(y) = ...` is of most use as its first formula that has no probability.
        right = min(equal, key=lambda tree: any(map(is_sealed, tree.walk())), default=None)
        line = self._definition(right)
        if line and not (self.lead.may_be_solved and right and self._is_defined_here(line)):
            context.define(line)
            if self.lead.limit or self.lead.may_be_solved:
                context.muddle([key_of(line)])
        elif left and right:
            context.assume(fact := Relation((left, right), ("=",)))
            context.unproved.add(fact)
        else:
            context.muddle(letters_of(chain.formulas[0]))

    def _is_defined_here(self, line: Definition) -> bool:
        old = self.context.defined.get(key_of(line))
        return bool(old and old.section == self.context.section and not self.lead.may_define)

    def _line_of(self, position: int) -> int:
        """That of the last mark before the formula's first term."""
        *earlier, own = self.chain.formulas[: max(position, 1) + 1]  # the first has no mark
        atoms = [atom for formula in earlier for each in formula for atom in each.walk()]
        atoms += takewhile(lambda atom: atom.kind == "mark", own)
        return next((int(atom.text) for atom in reversed(atoms) if atom.kind == "mark"), 0)
