r"""The `preamble` setting, written out again with only what cannot make TeX open another file.

The author's own macros are left out. `Dialect` has expanded them, and under a name such as
`\jobname` a harmless body would choose a file.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from derivations.formula.errors import FormulaError
from derivations.formula.printing.tex_commands import COMMANDS

from ...errors import Fault, InputError
from ...settings import Settings
from ...templating import environment
from ..dialect import Dialect, dialect_of
from ..macros import Definition, Macro, definition_at, definitions, uncommented
from .vocabulary import LENGTHS, OWN_TEMPLATE, commands, is_listed, is_symbol, vetted

_TEMPLATES = ("latex/macros.tex", "latex/sheet.tex.j2", "slides/slides.tex.j2", OWN_TEMPLATE)

# Their arguments may name a package, a font or a driver. With no slash, colon or command in it,
# such a name finds only what is on TeX's own search path.
_TAKING_NAMES = commands("""
    usepackage RequirePackage PassOptionsToPackage usetikzlibrary usetheme usecolortheme
    usefonttheme geometry hypersetup microtypesetup definecolor colorlet setbeamercolor pagestyle
    thispagestyle pagenumbering setcounter mathtoolsset
""")
_FONT_DEFAULT = re.compile(r"\\(encoding|family|rm|sf|tt)default")
_NAMES = re.compile(rf"(?=.*\{{)([\w\s,=.*!+(){{}}\[\]-]|{_FONT_DEFAULT.pattern}\b)+")
_ALPHABET = re.compile(rf"\\(Declare|Set)MathAlphabet\{{\\math[a-z]+\}}{_NAMES.pattern}")
_TAKING_TEXT = LENGTHS | commands("""
    setlength addtolength linespread setstretch singlespacing onehalfspacing doublespacing
    raggedright raggedbottom flushbottom sloppy frenchspacing nonfrenchspacing allowdisplaybreaks
    everymath everydisplay boldmath color pagecolor hyphenation DeclareUnicodeCharacter
    AtBeginDocument fancyhf fancyhead fancyfoot lhead chead rhead lfoot cfoot rfoot relax
    DeclareMathSizes
""")
# What comes along in a paper's preamble, and sets up nothing that a sheet can use.
_IDLE = commands("""
    makeatletter makeatother title author date newtheorem theoremstyle numberwithin newenvironment
    newcounter newlength graphicspath bibliographystyle setlist captionsetup lstset tikzset
    pgfplotsset sisetup newcolumntype urlstyle
""")
_PARAMETERS = commands("arraystretch baselinestretch headrulewidth footrulewidth thepage")

_HEAD = re.compile(r"\\let *(?P<alias>\\[A-Za-z]+) *=? *(?P<meaning>\\[A-Za-z]+)|\\[A-Za-z@]+|")
_UNBRACED_LENGTH = re.compile(r"(\\(?:set|addto)length) *(\\[A-Za-z]+)")


class Preamble:
    """`latex` is for the templates, and `vetted` passes the mathematics that is set under it."""

    def __init__(self, setting: str, dialect: Dialect, templates: str) -> None:
        self._dialect = dialect
        self._layout = {found.name: found.macro for found in definitions(uncommented(templates))}
        self._further = {name: name for name in self._layout}
        self.vetted = lru_cache(maxsize=4096)(lambda latex: vetted(latex, self._further))
        self.latex = "\n".join(filter(None, self._statements(setting)))

    def _statements(self, setting: str) -> Iterator[str]:
        text = _UNBRACED_LENGTH.sub(r"\1{\2}", " ".join(uncommented(setting).split()))
        start = 0
        while start < len(text):
            head, definition = _HEAD.match(text, start), definition_at(text, start)
            assert head
            end = definition.end if definition else _next_command(text, head.end())
            statement = text[start:end].strip()
            try:
                yield self._redefinition(definition) if definition else self._other(head, statement)
            except FormulaError as error:
                message = f"The `preamble` setting cannot hold `{statement[:80]}`. {error.reason}"
                raise InputError(Fault(None, message)) from None
            start = end

    def _other(self, head: re.Match[str], statement: str) -> str:
        command, arguments = head[0], statement.removeprefix(head[0])
        if not statement or command in _IDLE:
            return ""
        if head["alias"] and not arguments:
            return self._alias(head["alias"], head["meaning"])
        if _ALPHABET.fullmatch(statement) or (
            command in _TAKING_NAMES and _NAMES.fullmatch(arguments)
        ):
            return statement
        if command in ("\\setlength", "\\addtolength"):
            return self._text(statement)
        if command in _TAKING_TEXT:
            return f"{command} {self._text(arguments)}"
        raise FormulaError(f"Move it to your own template `{OWN_TEMPLATE}`, where anything goes.")

    def _alias(self, alias: str, meaning: str) -> str:
        if meaning in self._layout or (meaning in self._dialect.macros and not is_listed(meaning)):
            return ""  # as when `\abs` is swapped with `\abs*`, which are the same here
        meaning = vetted(meaning, self._further)
        if self._built_in(alias) is None or alias in self._layout:
            self._further[alias] = rf"\alias{alias[1:]}"
        return rf"\let{self._further.get(alias, alias)}{meaning}"

    def _redefinition(self, definition: Definition) -> str:
        """Of a command that templates or formulas use, and with as many arguments as they give."""
        name, macro = definition.name, definition.macro
        if _FONT_DEFAULT.fullmatch(name) and _NAMES.fullmatch(body := f"{{{macro.body}}}"):
            return rf"\renewcommand{{{name}}}{body}"
        built_in = self._built_in(name)
        if not built_in or built_in.arity != macro.arity or definition.kind == "providecommand":
            return ""
        count = f"[{macro.count}]" if macro.count else ""
        default = "" if macro.default is None else f"[{{{self._text(macro.default)}}}]"
        body = self._text(macro.body)
        return rf"\providecommand{{{name}}}{{}}\renewcommand{{{name}}}{count}{default}{{{body}}}"

    def _built_in(self, name: str) -> Macro | None:
        if name in COMMANDS:
            return Macro("", len(set(re.findall("#[12]", COMMANDS[name]))))
        return self._layout.get(name, Macro("") if is_symbol(name) or name in _PARAMETERS else None)

    def _text(self, latex: str) -> str:
        expanded = self._dialect.expanded(_sealed(latex))
        return _sealed(vetted(expanded, self._further), caret=r"\sp ")


def preamble_of(settings: Settings) -> Preamble:
    templates = environment(settings.templates)
    assert templates.loader
    sources = "\n".join(templates.loader.get_source(templates, name)[0] for name in _TEMPLATES)
    return _remembered(settings.preamble, dialect_of(settings), sources)


_remembered = lru_cache(maxsize=32)(Preamble)


def _next_command(text: str, start: int) -> int:
    """Where the next one stands that is outside all brackets."""
    depth = 0
    for found in re.compile(r"\\.|[][{}]").finditer(text, start):
        if depth <= 0 and re.match(r"\\[A-Za-z@]", found[0]):
            return found.start()
        depth += (found[0] in "[{") - (found[0] in "]}")
    return len(text)


def _sealed(latex: str, caret: str = "^") -> str:
    r"""Each parameter in braces, so that a macro cannot take apart what a template gives it.

    A package may also copy a macro into the .aux file, where two `^` could come to touch.
    """
    return re.sub(
        r"\\.|\{#\d\}|(#\d)|(\^)",
        lambda found: f"{{{found[1]}}}" if found[1] else caret if found[2] else found[0],
        latex,
    )
