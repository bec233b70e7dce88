"""The tree back to text that parses to the same tree."""

from __future__ import annotations

from collections.abc import Iterable

from .operators import CONNECTIVES, IMPLICATIONS, OPERATORS, Precedence
from .tree import (
    Binary,
    Call,
    Conditional,
    Definition,
    Distributed,
    ForAll,
    Index,
    Logic,
    Membership,
    Name,
    Names,
    Negation,
    Node,
    Number,
    Range,
    Relation,
    Set,
    Side,
    Transpose,
    Tuple,
)


def to_text(node: Node) -> str:
    match node:
        case Number(text) | Name(text):
            return text
        case Index(base, indices):
            return f"{_operand(base, Precedence.ATOM)}[{_listed(indices)}]"
        case Call(function, arguments):
            return f"{function}({_listed(arguments)})"
        case Negation(operand):
            return f"-{_operand(operand, Precedence.POWER)}"
        case Transpose(operand):
            return f"{_operand(operand, Precedence.ATOM)}.T"
        case Binary("^", base, exponent):
            return f"{_operand(base, Precedence.ATOM)}^{_operand(exponent, Precedence.ATOM)}"
        case Binary(operator, left, right):
            level = OPERATORS[operator]
            sign = f" {operator} " if operator in "+-@" else operator
            second = _operand(right, level + 1)
            return _operand(left, level) + sign + (f"({second})" if second[0] == "-" else second)
        case Tuple(items):
            return f"({_listed(items)})"
        case Side(sign):
            return f"'{sign}'"
        case Relation(operands, operators):
            first, *rest = (_clause(operand, node) for operand in operands)
            links = zip(operators, rest, strict=True)
            return " ".join([first, *(f"{sign} {side}" for sign, side in links)])
        case Logic("not", (operand,)):
            return f"not {_clause(operand, node)}"
        case Logic(operator, operands):
            return f" {operator} ".join(_clause(operand, node) for operand in operands)
        case Names(items):
            return _listed(items)
        case Range(first, last):
            return f"{to_text(first)}..{to_text(last)}"
        case Set(items):
            return f"{{{_listed(items)}}}"
        case Conditional(subjects, conditions):
            return f"{_listed(subjects)} | {_listed(conditions)}"
        case Distributed(members, distribution):
            return f"{_listed(members)} ~ {to_text(distribution)}"
        case Membership(members, domain):
            return f"{_listed(members)} in {to_text(domain)}"
        case ForAll(statement, indices):
            return f"{to_text(statement)} for all {_listed(indices)}"
        case Definition(target, Relation() as event):
            return f"{to_text(target)} := ({to_text(event)})"
        case Definition(target, body):
            return f"{to_text(target)} := {to_text(body)}"
    raise TypeError(f"not a formula: {node!r}")


def _listed(nodes: Iterable[Node]) -> str:
    return ", ".join(map(to_text, nodes))


def needs_brackets(part: Node, statement: Node) -> bool:
    return _tightness(part) <= _tightness(statement)


def _tightness(node: Node) -> int:
    match node:
        case Relation(_, operators):
            return -1 if operators[0] in IMPLICATIONS else len(CONNECTIVES)
        case Logic(operator):
            return CONNECTIVES.index(operator)
    return len(CONNECTIVES) + 1


def _clause(part: Node, statement: Node) -> str:
    return f"({to_text(part)})" if needs_brackets(part, statement) else to_text(part)


def _operand(node: Node, needed: int) -> str:
    if not isinstance(node, Binary | Negation):
        return to_text(node)
    level = OPERATORS[node.operator] if isinstance(node, Binary) else Precedence.NEGATION
    return f"({to_text(node)})" if level < needed or node.bracketed else to_text(node)
