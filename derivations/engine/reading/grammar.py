"""From atoms to a loose tree: sums, products, names and calls.

`calculus` reads derivatives, sums and integrals for it, and `chances` probabilities and means.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ..syntax.errors import Place
from ..syntax.tree import Binary, Call, Index, Name, Negation, Node, Number, Transpose
from . import calculus, chances
from .atoms import BRACE, Atom, Atoms, label, seen, spelt, split, stem_of
from .cursor import Cursor
from .dots import without_dots
from .loose import BOLD, DOT, HADAMARD, OPAQUE, ROWS, Doubts, Unclear, flattened, is_bold, product

FUNCTIONS = {x: x for x in ("exp", "log", "ln", "sin", "cos", "tan", "sinh", "cosh", "tanh")}
FUNCTIONS |= {x: x for x in ("det", "diag", "trace", "softmax", "relu", "softplus", "sign", "erf")}
FUNCTIONS |= {"arctan": "atan", "tr": "trace", "sgn": "sign", "max": "Max", "min": "Min"}
FUNCTIONS |= {"sigmoid": "sigma", "logistic": "sigma"}
_LIKELY_FUNCTIONS = {*"fghFGHJL", "ell", "phi", "varphi", "psi", "Phi", "Gamma", "sigma"}
_UNREAD_WORDS = ("arg", "argmax", "argmin", "sup", "inf", "mod", "bmod")
_CONSTANT = re.compile(r"(?i)const(ant)?s?\.?|cst\.?")
_TRANSPOSES = ("⊤", "T")
_NO_BRACKETS = Atom("group", "(")


@dataclass
class Grammar:
    """What a reader knows of the letters of one statement."""

    functions: Collection[str] = ()  # as `f` is, after `f(x) = ...`
    quantities: Collection[str] = ()  # that stand somewhere without brackets after them
    has_primes_that_transpose: bool = False
    doubts: Doubts = field(default_factory=Doubts)

    @classmethod
    def of(
        cls,
        atoms: Sequence[Atom],
        functions: Set[str] = frozenset(),
        others: Set[str] = frozenset(),
    ) -> Grammar:
        """`others` are known to be quantities."""
        rows = [atoms, *(part for atom in atoms for x in atom.walk() for part in x.parts)]
        pairs = (pair for row in rows for pair in pairwise(seen(row)))
        # As statisticians write `X'X`.
        has_primes = any(
            first.primes == 1 and second.kind == "letter" and _is_large(first, second)
            for first, second in pairs
        )
        return cls(functions, _quantities_in(atoms) | others, has_primes)

    def formula(self, atoms: Iterable[Atom]) -> Node:
        """Each term of a sum has a place, whose line is the last mark before it."""
        row = [atom for atom in without_dots([*atoms]) if atom.kind != "gap"]
        known = self.functions, self.quantities, self.has_primes_that_transpose
        reader = _Reader(row, self.formula, *known, self.doubts)
        tree = reader.sum()
        if reader.next:
            raise _unread(reader.next)
        return tree


def _is_large(*atoms: Atom) -> bool:
    return any(x.is_bold or (x.kind == "letter" and x.text[0].isupper()) for x in atoms)


def _quantities_in(atoms: Iterable[Atom]) -> set[str]:
    """The letters that stand with no bracket after them, but not as what is differentiated."""
    found = set()
    row = seen(atoms)
    for before, atom, after in zip([None, *row], row, [*row[1:], None], strict=False):
        is_applied = after and after.kind == "group" and after.text in "(["
        is_derived = (before and (before.is_sign("∂∇") or before.text == "d")) or atom.primes
        is_eulers = atom.text == "e" and atom.above
        if atom.kind in ("letter", "word", "text") and not (is_applied or is_derived or is_eulers):
            found.add(stem_of(atom))
        is_transposed = atom.kind != "sign" and spelt(atom.above or ()) in ("T", "-T")
        for part in (*atom.parts, () if is_transposed else atom.above or ()):
            found |= _quantities_in(part)
        if atom.text == "frac":  # what is differentiated by
            found |= {stem_of(x) for x in atom.parts[1][1:2] if atom.parts[1][0].text in ("d", "∂")}
    return found


def _unread(atom: Atom) -> Unclear:
    if atom.is_sign("…"):
        return Unclear("it has dots")
    if atom.is_sign("?\n&"):
        return Unclear("its layout is not read")
    return Unclear(f"`{atom.text}` is not read here")


def _subscripts(atoms: Atoms) -> tuple[Node, ...] | None:
    """None for a label, which is no index."""
    parts = split(atoms, ",")
    if len(parts) == 1 and all(x.kind in ("letter", "number") for x in parts[0]):
        parts = [[atom] for atom in parts[0]]
    for part in parts:
        shape = "".join(x.text if x.kind == "sign" else x.kind[0] for x in part)
        is_plain = all(x.below is None and x.above is None and not x.is_bold for x in part)
        if not (is_plain and re.fullmatch(r"[ln]([+-][ln])?", shape)) or len(parts) > 3:
            return None
    return tuple(map(Grammar().formula, parts))


class _Reader(Cursor):
    def sum(self) -> Node:
        tree = Negation(self._placed_term()) if self.skip("+-") == "-" else self._placed_term()
        while sign := self.skip("+-"):
            tree = Binary(sign, tree, self._placed_term())
        return tree

    def _placed_term(self) -> Node:
        place = Place("", 0, 0, self.line if self.next else None)
        return replace(self.term(), place=place)

    def term(self) -> Node:
        tree = self.signed()
        while True:
            if sign := self.skip("⋅×∗⊙/"):
                operator = {"⊙": HADAMARD, "⋅": DOT, "/": "/"}.get(sign, "*")
                tree = Binary(operator, tree, self._divisor() if sign == "/" else self.signed())
            elif self.is_at_factor():
                tree = Binary("*", tree, self.factor())
            else:
                return tree

    def signed(self) -> Node:
        return Negation(self.factor()) if self.skip("-") else self.factor()

    def _divisor(self) -> Node:
        r"""`1/2\pi` and `a/b c` are each read in two ways."""
        factors, place = [self.signed()], f"a slash before {spelt(self.rest)}"
        is_tight = isinstance(factors[0], Number) and self.is_at("letter")
        while self.is_at_plain_factor() and is_tight != self.doubts.takes_second(place):
            factors.append(self.factor())
        return product(factors)

    def factor(self) -> Node:
        tree = self._primary(self.take())
        while self.next and self.next.is_sign("!%") and self.next.is_bare:
            tree = Call("percent" if self.take().text == "%" else "factorial", (tree,))
        return tree

    def _primary(self, atom: Atom) -> Node:
        match atom.kind:
            case "number":
                return self._number(atom)
            case "letter" | "word" | "text":
                return self._named(atom)
            case "group":
                return self._group(atom)
            case "built":
                return calculus.derivative(self, atom) or self.scripts(self._built(atom), atom)
            case "table" if atom.text == "matrix":
                cells = map(self.inner, atom.parts)
                return self.scripts(Call(ROWS, (Number(str(atom.width)), *cells)), atom)
            case "table":
                raise Unclear("it has cases")
        if atom.is_sign("∞"):
            return Name("oo")
        if operator := calculus.OPERATORS.get(atom.text):
            return operator(self, atom)
        raise _unread(atom)

    def _number(self, atom: Atom) -> Node:
        if atom.is_bold:
            filled = Call("zeros" if atom.text == "0" else "ones", ())
            return self.scripts(filled, replace(atom, below=None))
        after = self.next
        if after and atom.is_bare and (after.kind == "number" or after.text == "frac"):
            inside = {x.kind for part in after.parts for x in part}
            if inside <= {"number"}:  # as in `1 000`, or a mixed number
                raise Unclear("two numbers stand side by side")
        digits = atom.text
        is_grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits)
        if is_grouped and not (
            digits.count(",") == 1 and self.doubts.takes_second("a comma in a number")
        ):
            digits = digits.replace(",", "")
        if not re.fullmatch(r"\d*[.,]?\d+|\d+\.", digits):
            raise _unread(atom)
        return self.scripts(Number(digits.replace(",", ".")), atom)

    def scripts(self, tree: Node, atom: Atom) -> Node:
        """Those after a closing bracket or a number."""
        if self._is_transposed_by_a_prime(atom):
            return Transpose(self.scripts(tree, replace(atom, primes=0)))
        if atom.primes:
            raise Unclear("a prime after a bracket is not read")
        tree = self.raised(tree, atom.above)
        if atom.below is None:
            return tree
        subscripts = _subscripts(atom.below)
        if not subscripts or (atom.above and not isinstance(tree, Transpose)):
            raise Unclear("a subscript after a bracket is not read")
        return Index(tree, subscripts)

    def _is_transposed_by_a_prime(self, atom: Atom) -> bool:
        is_likely = self.has_primes_that_transpose and atom.primes == 1 and not atom.above
        is_a_function = atom.text in _LIKELY_FUNCTIONS and atom.text.islower()
        return is_likely and not is_a_function and not self.doubts.takes_second("a prime", False)

    def raised(self, base: Node, above: Atoms | None) -> Node:
        if above is None:
            return base
        quantities, sign = self.quantities, spelt(above)
        is_number = isinstance(base, Number) or (base == Name("e") and "e" not in quantities)
        has_bold = any(isinstance(x, Name) and is_bold(x.name) for x in base.walk())
        if sign == "⊤" or (sign == "T" and (has_bold or not (is_number or "T" in quantities))):
            return Transpose(base)
        if sign in ("-⊤", "-T") and not is_number:
            return Transpose(Binary("^", base, Negation(Number("1"))))
        return Binary("^", base, self.inner(above))

    def symbol(self, atom: Atom) -> tuple[Node, Atoms | None]:
        """With its labels and subscripts; and the superscript that is a power."""
        name, above = stem_of(atom), atom.above
        if not re.fullmatch(r"(?!(in|or|and|not)$)\*?[A-Za-z]\w*", name, re.ASCII):
            raise _unread(atom)
        indices: tuple[Node, ...] = ()
        match above:
            case [Atom("group", "(" | "[", [inside], None, None), *rest]:
                own = _subscripts(inside)
                if own and spelt(rest) in ("", *_TRANSPOSES) and name != "e":
                    indices, above = own, tuple(rest) or None
                    if isinstance(own[0], Number):
                        name, indices = flattened(Index(Name(name), own)), ()
            case [Atom("text" | "word")] | [Atom("sign", "∗" | "+" | "-" | "†")]:
                name, above = f"{name}_{label(above)}", None
        if atom.below is not None:
            if not (subscripts := _subscripts(atom.below)):
                name = f"{name}_{label(atom.below)}"
            indices += subscripts or ()
        return (Index(Name(name), indices) if indices else Name(name)), above

    def _named(self, atom: Atom) -> Node:
        word = atom.text if atom.kind == "letter" else atom.text.lower()
        if _CONSTANT.fullmatch(atom.text):
            self.doubts.guesses.append("it holds up to a constant")
            return Number("0")
        if word in ("O", "calO", "o") and self.ahead("("):
            return self.opaque(atom, self.take())  # an order of growth, which may cancel
        if word == "lim":
            return calculus.limit(self, atom)
        if word in FUNCTIONS and not (stem_of(atom) in self.functions and self.ahead("(")):
            return self._built_in(FUNCTIONS[word], atom)
        if mean := chances.mean(self, atom):
            return mean
        if word in ("bbE", "bbV", "bb1", "bbI", "bbR") or word in _UNREAD_WORDS:
            raise Unclear("an operator, a set or an indicator is not read")
        symbol, above = self.symbol(atom)
        if self._is_transposed_by_a_prime(atom):
            return Transpose(symbol)
        if self.ahead("([") and self._is_applied(atom, symbol):
            group = self.take()
            return self.scripts(self._applied(atom, flattened(symbol), above, group), group)
        if atom.primes:
            base = symbol.base if isinstance(symbol, Index) else symbol
            primed = Name(flattened(base) + "_prime" * atom.primes)
            symbol = replace(symbol, base=primed) if isinstance(symbol, Index) else primed
        return self.raised(symbol, above)

    def _is_applied(self, atom: Atom, symbol: Node) -> bool:
        """`f(x)` is a call, and `y(1 - y)` a product."""
        inside, stem, above = seen(self.ahead("([")), stem_of(atom), spelt(atom.above or ())
        is_usual = atom.text in _LIKELY_FUNCTIONS
        is_listed = any(x.is_sign(",;|∣‖∩∪=<>≤≥") for x in inside)
        if is_listed or flattened(symbol) in self.functions:
            return True
        is_raised = above in _TRANSPOSES or (above.isdecimal() and (inside[1:] or not is_usual))
        if is_raised or stem in self.quantities:
            return False
        if atom.text in chances.PROBABILITIES or atom.primes or atom.kind != "letter":
            return True
        if self.ahead("[") and not is_usual:
            return not any(x.is_sign("+-") for x in inside)
        is_likely = not inside[1:] or (is_usual and not (atom.is_bold and atom.text.isupper()))
        return is_likely != self.doubts.takes_second(
            f"a bracket after {stem}", is_likely and not is_usual
        )

    def _applied(self, atom: Atom, name: str, above: Atoms | None, group: Atom) -> Node:
        (inside,) = group.parts
        is_own = name in self.functions and not any(x.is_sign("|∣") for x in inside)
        with suppress(Unclear):
            if atom.text in chances.PROBABILITIES and not (is_own or above or atom.primes):
                return chances.probability(self, atom, name, group)
            if above is None or spelt(above) == "2":
                return self.raised(Call(name + "'" * atom.primes, self.arguments(inside)), above)
        return self.opaque(atom, group)

    def opaque(self, head: Atom, group: Atom) -> Node:
        """Known by its looks, and by the letters that it may depend on."""
        whole = head, replace(group, above=None, below=None)
        inside = (x for atom in whole for x in atom.walk() if x.kind == "letter" and x is not head)
        letters = map(Name, dict.fromkeys(stem_of(x) + "_prime" * x.primes for x in inside))
        return Call(OPAQUE, (Name(BOLD * head.is_bold + spelt(whole)), *letters))

    def _built_in(self, function: str, atom: Atom) -> Node:
        if (atom.below and function != "log") or not (spelt(atom.above or ()) or "1").isdecimal():
            raise Unclear(f"a script of `{atom.text}` is not read")
        inside = self.ahead("([{")
        if not inside or inside[0].kind == "table":
            group, arguments = _NO_BRACKETS, [self._operand()]
        else:
            group, arguments = self.take(), [*self.arguments(inside)]
        # `\log(1 - p)^n` is mostly the log of a power, and `\cos(x)^2` the power of a cosine.
        is_in_doubt = group.above and function in ("log", "ln", "det")
        if is_in_doubt and bool(inside[1:]) != self.doubts.takes_second(
            f"a power after {spelt([group])}"
        ):
            arguments[0], group = self.raised(arguments[0], group.above), replace(group, above=None)
        if atom.below:
            function, arguments = "ln", [*arguments, self.inner(atom.below)]
        call = Call(function + "'" * atom.primes, tuple(arguments))
        return self.scripts(self.raised(call, atom.above), group)

    def _operand(self) -> Node:
        r"""What `\log` or `\sin` applies to without brackets."""
        factors = [self.signed()]
        while self.is_at_plain_factor() and not (self.rest[0].text == "d" and self.rest[1:]):
            # `\log 2\pi` is one argument, `\log x\, y` may be, and so may `\log p(x) p(y)`.
            is_joined = isinstance(factors[-1], Number) and self.is_at("letter")
            place = f"the reach of a function before {spelt(self.rest)}"
            if not is_joined and self.doubts.takes_second(place):
                break
            factors.append(self.factor())
        is_at_slash = self.next and self.next.is_sign("/")
        if is_at_slash and self.doubts.takes_second(
            f"a slash after {spelt(self.atoms[: self.position])}"
        ):
            self.take()
            return Binary("/", product(factors), self._divisor())
        return product(factors)

    def _group(self, atom: Atom) -> Node:
        (body,) = atom.parts
        if atom.text == BRACE:
            before = seen(self.atoms[: self.position - 1])
            if self.is_at_factor() or (before and not before[-1].is_sign("+")):
                self.doubts.guesses.append("it is not plain whether a brace is a bracket")
        if atom.text == "‖":
            if (kind := spelt(atom.below or ())) not in ("", "2", "1", "F"):
                raise Unclear("its norm is not read")
            return self.raised(Call(f"norm{kind}", (self.inner(body),)), atom.above)
        if function := {"|": "Abs", "⌊": "floor", "⌈": "ceil", "⟨": "dot"}.get(atom.text):
            return self.scripts(Call(function, self.arguments(body)), atom)
        if len(parts := split(body, ",")) == 1:
            return self.scripts(replace(self.inner(body), bracketed=True), atom)
        if atom.text == "{":
            raise Unclear("an operator, a set or an indicator is not read")
        # A list is a column, unless it is transposed to make one.
        width = len(parts) if spelt(atom.above or ()) in _TRANSPOSES else 1
        return self.scripts(Call(ROWS, (Number(str(width)), *map(self.inner, parts))), atom)

    def _built(self, atom: Atom) -> Node:
        match atom.text, [*map(self.inner, atom.parts)]:
            case "frac", [top, bottom]:
                return Binary("/", top, bottom)
            case "sqrt", [body]:
                return Call("sqrt", (body,))
            case "sqrt", [body, degree]:
                return Binary("^", body, Binary("/", Number("1"), degree))
            case "binom", parts:
                return Call("binomial", tuple(parts))
        raise _unread(atom)
