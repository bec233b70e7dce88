"""A display, cut into its chains of formulas and the words between them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from .atoms import Atom, Atoms

RELATIONS = {"=": "=", "≈": "~=", "≤": "<=", "≥": ">=", "<": "<", ">": ">", "≠": "!="}
RELATIONS |= dict.fromkeys((":=", "≡", "≜", "≐", "=:"), ":=") | {"∈": "in", "∼": "~"}
RELATIONS |= {sign: sign for sign in "∝←→↦≪≫≲≳⪅⪆≅⪯⪰≺≻⊂⊆∉⟵⟶"}
_PAIRS = {":=": ":=", "=:": "=:", ">=": "≥", "<=": "≤", "==": "="}
_OPERATORS = ("+", "-", "⋅", "×", "/", "±")
_BREAKS = (",", ";", ".", "⇒", "⟹", "⇔", "⟺", "↔", "⇐", "∀", "∃", "∴", "⟷")
_CONNECTIVES = re.compile(
    r"(?i)\W*(and|or|if|iff|for|where|when|whenever|with|such|so|then|thus|hence|since|because|"
    r"by|as|i\.e\.|s\.t\.?|subject|otherwise|else|provided|given|but|while|implies|is|at)\b.*|\(.*"
)
_CONDITIONAL = re.compile(
    r"(?i)\b(if|iff|for|where|when|whenever|with|such|s\.t|subject|provided|given|at|assum\w*)\b"
)


@dataclass
class Chain:
    """Formulas, and the relation before each but the first."""

    formulas: list[list[Atom]] = field(default_factory=lambda: [[]])
    relations: list[str] = field(default_factory=list)


@dataclass
class Display:
    chains: list[Chain]
    remarks: str  # the words that are no part of a formula
    has_conditions: bool  # such as "if x > 0"
    is_solving: bool  # whether its equations lead to one another


def display_of(atoms: Atoms) -> Display:
    chains, remarks, is_solving = [Chain()], [], False
    for position, atom in enumerate(atoms := _with_whole_relations(atoms)):
        formula = chains[-1].formulas[-1]
        last = next((each for each in reversed(formula) if each.kind != "mark"), None)
        following = [each for each in atoms[position + 1 : position + 9] if not _is_layout(each)]
        awaits_operand = last.is_sign(_OPERATORS) if last else bool(chains[-1].relations)
        if atom.is_sign(RELATIONS) and atom.is_bare:
            chains[-1].relations.append(RELATIONS[atom.text])
            chains[-1].formulas.append([])
        elif atom.kind == "text" and _is_remark(atoms, position, last, awaits_operand, following):
            remarks.append(atom.text)
            is_inside = following and following[0].is_sign(RELATIONS)
            chains += [] if is_inside else [Chain()]
        elif atom.is_sign(",") and [x.kind for x in atoms[position - 1 : position + 2 : 2]] == 2 * [
            "number"
        ]:
            formula.append(atom)  # it may be one number, or two
        elif atom.is_sign(_BREAKS):
            # A full stop or a comma may end each line of one chain.
            if not (following and following[0].is_sign(RELATIONS) and atom.text in ",."):
                chains.append(Chain())
            is_solving |= atom.text not in ",;.∀∃"
        elif atom.kind == "mark" or not _is_layout(atom):
            is_repeated = last and atom.is_sign("+⋅×") and last.is_sign("+⋅×")  # at a line's end
            formula += [] if is_repeated else [atom]
        elif last and not awaits_operand and following and not _continues(atoms, position):
            if atom.text == "\n" and not _starts_a_statement(atoms[position + 1 :]):
                formula.append(Atom("sign", "?"))  # it may go on as a product, or may not
            chains.append(Chain())
    chains = [chain for chain in chains if any(x.kind != "mark" for f in chain.formulas for x in f)]
    words = " ".join(remarks)
    return Display(chains, words, bool(_CONDITIONAL.search(words)), is_solving)


def _is_layout(atom: Atom) -> bool:
    return atom.kind in ("gap", "mark") or atom.is_sign(("&", "\n"))


def _with_whole_relations(atoms: Atoms) -> Atoms:
    """`: &=` is `:=`, and `>=` is `≥`."""
    joined: list[Atom] = []
    for atom in atoms:
        at = next((-n for n, x in enumerate(joined[:-4:-1], 1) if not _is_layout(x)), 0)
        if at and atom.kind == "sign" and (sign := _PAIRS.get(joined[at].text + atom.text)):
            joined[at] = Atom("sign", sign)
        else:
            joined.append(atom)
    return tuple(joined)


def _is_remark(
    atoms: Atoms, position: int, last: Atom | None, awaits_operand: bool, following: list[Atom]
) -> bool:
    """Other text is a name, as in `2\\,\\text{TP}` or `\\text{Var}(X)`."""
    text = atoms[position]
    if awaits_operand or not text.is_bare:
        return False
    if _CONNECTIVES.fullmatch(text.text):
        return True
    if last:
        is_set_off = atoms[position - 1].kind == "gap" or atoms[position - 1].is_sign("&")
        return is_set_off or " " in text.text or text.text in ("bits", "bit", "nats")
    signs = (*RELATIONS, *_OPERATORS)
    return not (following and (following[0].kind == "group" or following[0].is_sign(signs)))


def _continues(atoms: Atoms, position: int) -> bool:
    """Whether what follows a gap, a `&` or the end of a line belongs to the chain before it."""
    rest = atoms[position:]
    count = next(n for n, atom in enumerate(rest) if not _is_layout(atom))
    layout = "".join(atom.text for atom in rest[:count] if atom.kind == "sign")
    if rest[count].is_sign(RELATIONS):
        return True
    if rest[count].is_sign(_BREAKS) or rest[count].kind == "text":
        return "\n" not in layout  # which is then for that to decide
    # A line such as `-a &= b` starts with a sign, but before any `&`.
    starts_a_line = layout.endswith("\n") and _starts_a_statement(rest[count:])
    return (
        rest[count].is_sign(_OPERATORS) and not starts_a_line and "&&" not in layout.split("\n")[0]
    )


def _starts_a_statement(atoms: Atoms) -> bool:
    """Whether the line has a relation."""
    for atom in atoms:
        if atom.is_sign((*RELATIONS, "\n")) or atom.kind == "text":
            return atom.text != "\n"
    return False
