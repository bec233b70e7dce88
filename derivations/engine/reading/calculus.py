"""The grammar of derivatives, sums, products, integrals and limits."""

from __future__ import annotations

from functools import reduce
from itertools import pairwise, takewhile

from ..syntax.tree import Binary, Call, Name, Node, Number, Transpose, Tuple
from .atoms import Atom, label, seen, spelt, split
from .cursor import Cursor
from .loose import OVER_ALL, Unclear, bound_in, flattened, is_symbol

_NO_ORDER = "a derivative's order is not read"
_NO_RANGE = "the range of a sum is not read"


def derivative(reader: Cursor, fraction: Atom) -> Node | None:
    """None for any other fraction."""
    if fraction.text != "frac":
        return None
    top, bottom = map(seen, fraction.parts)
    if not (top and bottom[1:] and top[0].text == bottom[0].text in ("d", "∂")):
        return None
    order = spelt(top[0].above or ()) or "1"
    parts = split([Atom("sign", "∂") if x.text == "d" else x for x in bottom], "∂")[1:]
    variables = [*map(reader.inner, parts)]
    match variables:
        case [Binary("^", variable, Number("2"))] if order == "2" and len(bottom) == 2:
            variables = [variable, variable]
    if order not in ("1", "2") or len(variables) != int(order) or not fraction.is_bare:
        raise Unclear(_NO_ORDER)
    body = reader.inner(top[1:]) if top[1:] else _differentiated(reader)
    if top[1:] and isinstance(body, Name) and (call := _at_a_point(reader, body.name, variables)):
        return call
    return reduce(lambda inner, by: Call("Derivative", (inner, by)), variables, body)


def _at_a_point(reader: Cursor, function: str, variables: list[Node]) -> Node | None:
    r"""`\frac{df}{dx}(0)` is `f'(0)`, but `\frac{dL}{dy}(1 - y)` is a product."""
    inside = reader.ahead("(")
    if not inside or (inside[1:] and function not in (*reader.functions, *"fgh")):
        return None
    if len({*variables}) > 1 or len(arguments := reader.arguments(inside)) > 1:
        raise Unclear("a derivative at a point is not read")
    if reader.doubts.takes_second(f"a bracket after the derivative of {function}"):
        return None
    return reader.scripts(Call(function + "'" * len(variables), arguments), reader.take())


def _differentiated(reader: Cursor) -> Node:
    """A bracket ends it, or else the term does; but either may be meant."""
    place = f"the reach of a derivative before {spelt(reader.rest)}"
    is_bracket, start = bool(reader.ahead("([{")), reader.position
    first = reader.signed()
    goes_on = reader.is_at_factor() or (reader.next and reader.next.is_sign("⋅×/"))
    if not goes_on or is_bracket != reader.doubts.takes_second(place):
        return first
    reader.position = start
    return reader.term()


def _slope(reader: Cursor, sign: Atom) -> Node:
    r"""`\nabla_w f`, `\partial_x f` and `\partial f / \partial x`."""
    if sign.above is not None and (sign.text, spelt(sign.above)) != ("∇", "2"):
        raise Unclear(_NO_ORDER)
    function = "Derivative" if sign.text == "∂" else "hessian" if sign.above else "grad"
    if sign.below is not None:
        return Call(function, (_differentiated(reader), reader.inner(sign.below)))
    body = reader.factor()
    if sign.text == "∂":
        if not (reader.skip("/") and reader.skip("∂")):
            raise Unclear("`∂` is not read here")
        return Call(function, (body, reader.factor()))
    if isinstance(body, Transpose):
        return Transpose(Call(function, (body.operand,)))
    return Call(function, (body,))


def _repeated(reader: Cursor, sign: Atom) -> Node:
    below, *sets = split(sign.below or (), "∈")
    letters, *starts = split(below, "=")
    is_run = not starts and all(x.kind == "letter" for x in letters)  # as `ij` is
    parts = [[x] for x in letters] if is_run else split(letters, ",")
    indices = [*map(reader.inner, parts)]
    match starts, sign.above, sets:
        case [start], [*end], []:
            limits = reader.inner(start), reader.inner(end)
        case [], None, []:
            limits = OVER_ALL, OVER_ALL
        case [], None, [[Atom("letter" | "word" | "text")] as members]:
            limits = OVER_ALL, Name(f"n_{label(members)}")
        case _:
            raise Unclear(_NO_RANGE)
    if not (indices and all(map(is_symbol, indices))):
        raise Unclear(_NO_RANGE)
    function, names = "Sum" if sign.text == "∑" else "Product", {x[0].text for x in parts}
    body = _reach(reader, names, is_a_product=function == "Product")
    if function == "Sum" and _reaches_on(reader.rest, names | bound_in(body)):
        reader.doubts.guesses.append("it is not plain how far a sum reaches")
    while function == "Sum" and _reaches_on(reader.rest, names):
        body = Binary(reader.skip("+-"), body, reader.term())
    for index in reversed(indices):
        body = Call(function, (body, Tuple((Name(flattened(index)), *limits))))
    return body


def _reach(reader: Cursor, indices: set[str], is_a_product: bool) -> Node:
    """The term, up to another sum over its index. A product may end with its last index."""
    rest = reader.rest
    again = (
        n for n, x in enumerate(rest) if x.is_sign("∑∏") and spelt(x.below or ())[:1] in indices
    )
    term = takewhile(lambda n: not (n and rest[n].is_sign("+-")), range(next(again, len(rest))))
    length = len([*term])
    has_index = [n + 1 for n in range(length) if any(x.text in indices for x in rest[n].walk())]
    is_in_doubt = is_a_product and has_index and seen(rest[has_index[-1] : length])
    if is_in_doubt and reader.doubts.takes_second(
        f"the reach of a product over {spelt(rest)}", False
    ):
        length = has_index[-1]
    if rest[length - 1 : length] and rest[length - 1].is_sign("⋅×"):
        length -= 1
    reader.position += length
    return reader.inner(rest[:length])


def _reaches_on(rest: list[Atom], indices: set[str]) -> bool:
    r"""Whether a later term has one of its indices, as in `\sum_i a_i + b_i`."""
    atoms = (x for atom in rest for x in atom.walk())
    before_another = takewhile(lambda atom: not atom.is_sign("∑∏"), atoms)
    return any(x.text in indices for x in before_another) and seen(rest)[0].is_sign("+-")


def _integral(reader: Cursor, sign: Atom) -> Node:
    depth, rest = 0, reader.rest
    for end, (atom, letter) in enumerate(pairwise(rest)):
        depth += atom.is_sign("∫") - (atom.text == "d" and atom.kind == "letter")
        if depth < 0 and letter.kind == "letter":
            reader.position += end + 2
            body = reader.inner(rest[:end]) if end else Number("1")
            variable = Name(flattened(reader.symbol(letter)[0]) + "_prime" * letter.primes)
            if sign.above is not None:
                limits = reader.inner(sign.below or ()), reader.inner(sign.above)
            else:
                limits = OVER_ALL, Name(f"n_{label(sign.below)}") if sign.below else OVER_ALL
            return Call("Integral", (body, Tuple((variable, *limits))))
    raise Unclear("an integral without a differential is not read")


def limit(reader: Cursor, word: Atom) -> Node:
    match split(word.below or (), "→"):
        case [letter, point] if isinstance(variable := reader.inner(letter), Name):
            return Call("Limit", (reader.term(), variable, reader.inner(point)))
    raise Unclear("a limit is not read")


OPERATORS = {"∑": _repeated, "∏": _repeated, "∫": _integral, "∇": _slope, "∂": _slope}
