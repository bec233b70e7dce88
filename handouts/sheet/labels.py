"""Whether a few words announce a solution, a marking note or a note to the staff."""

from __future__ import annotations

import html
import re
import unicodedata
from difflib import SequenceMatcher
from functools import lru_cache

# All in lower case and without accents. These two are also known when mistyped.
_MISTYPED = ("solution", "answer")
_SECRETS = {
    *("solutions", "soln", "sol", "sols", "answers", "ans", "key"),
    *("marking", "markscheme", "grading", "rubric"),
    *("solucion", "soluciones", "respuesta", "respuestas", "solucao", "solucoes", "resposta"),
    *("respostas", "gabarito", "soluzione", "soluzioni", "risposta", "risposte", "corrige"),
    *("reponse", "reponses", "losung", "losungen", "loesung", "musterlosung", "antwort"),
    *("antworten", "oplossing", "uitwerking", "antwoord", "losning", "løsning", "svar"),
    *("rozwiazanie", "reseni", "cozum", "cevap", "loigiai", "đapan", "λυση", "решение", "ответ"),
    *("ответы", "解答", "答案", "解", "答え", "פתרון", "الحل"),
}
# Words that can stand beside a secret one in a label: "Model answer to part (a)".
_FILLER = {
    "alternate", "alternative", "and", "another", "brief", "by", "complete", "correct", "detailed",
    "example", "exercise", "expected", "explanation", "final", "for", "full", "guide", "hint", "ii",
    "iii", "instructor", "iv", "model", "my", "note", "notes", "of", "official", "only", "our",
    "outline", "part", "possible", "problem", "question", "reference", "sample", "scheme", "second",
    "sketch", "step", "suggested", "the", "to", "worked",
    "begin", "if", "start", "textbf", "section", "subsection", "subsubsection", "paragraph",
}  # fmt: skip
# With these, the label may also head a notice: "Homework solutions: on Friday".
_OCCASIONS = {
    "assignment", "exam", "homework", "hw", "lab", "midterm", "quiz", "test", "tutorial", "week",
    "worksheet", "accepted", "acceptable", "all", "selected", "intended", "right", "with", "manual",
}  # fmt: skip

_STAFF = (
    r"((course|teaching) )?(instructor|teacher|lecturer|tutor|g?ta|gsi|marker|grader|examiner"
    r"|demonstrator|facilitator|staff|teaching assistant)( ?s)?"
)
# A question may be about these: a teacher network, a genetic marker, the price "for staff".
_ALSO_SUBJECTS = re.compile(r"(?i)\b(teacher|staff|tutor|lecturer|marker)s?\b")
_WRITING = r"(note|comment|remark|guide|guideline|guidance|instruction|copy|version|edition|key)s?"
_READERS = rf"(the )?{_STAFF}( (and |or )?{_STAFF})?"
_RULES = (
    r"(criteri(a|on)|guide(lines?)?|guidance|instructions?|rubrics?|scheme|key|notes?|breakdown)"
)
_ABOUT = r"( (on|for|to) (the )?(question|problem|part|exercise|q))?( [a-z])?"
_ON_MARKING = re.compile(
    rf"((detailed|suggested|the) )?((marking|grading) {_RULES}|mark(s|ing)? scheme"
    rf"|notes? (on|for) (marking|grading)|how to (mark|grade)( this)?){_ABOUT}"
)
_FOR_STAFF = re.compile(
    rf"(({_WRITING} (for|to)|(only )?for) {_READERS}( eyes)?( only)?"
    rf"|{_READERS}( only( \w+)?| {_WRITING}( only)?| eyes only)"
    rf"|(not for|(hide|hidden) from|(do not|don t) (show|give)( to)?) (the )?students?){_ABOUT}"
)
_PERHAPS_FOR_STAFF = re.compile(
    rf"((assessment|evaluation) (rubric|scheme)|(assessment|scoring) {_RULES}|(partial|full) credit"
    r"|(marks?|points?) (allocation|breakdown)|(teaching|private|internal|hidden|author s) notes?"
    r"|notes? to (my)?self|todo|fixme|spoilers?|confidential|do not (distribute|release|share)"
    rf"|internal only|(for )?(internal|{_READERS}) use( only)?"
    r"|(remove|delete)( this)? before \w+ing|(correct|right) (option|choice|response)s?"
    rf"|bareme|bewertungsschema|erwartungshorizont){_ABOUT}"
)


def is_secret_label(label: str) -> bool:
    """Whether the words say that what follows is not for students, and nothing else."""
    return is_solution_label(label) or is_for_staff(label) or is_on_marking(label)


def is_solution_label(label: str) -> bool:
    letters, words = words_of(label), telling_words(label)
    if {"note", "notes"} & {*letters} and any(map(is_staff, letters)):
        return all(map(is_staff, words))
    # Joined, they catch "S O L U T I O N" and "mark scheme".
    return is_secret("".join(letters)) or (bool(words) and all(map(is_secret, words)))


def is_doubtful_label(label: str) -> bool:
    """Whether they may say so, but are also written for students."""
    words = [word for word in telling_words(label) if word not in _OCCASIONS]
    return bool(_PERHAPS_FOR_STAFF.fullmatch(" ".join(words_of(label)))) or (
        bool(words)
        and all(is_secret(word) or is_staff(word) for word in words)
        and any(map(is_secret, words))
    )


def is_for_staff(label: str) -> bool:
    return bool(_FOR_STAFF.fullmatch(" ".join(words_of(label))))


def is_on_marking(label: str) -> bool:
    return bool(_ON_MARKING.fullmatch(" ".join(words_of(label))))


def may_be_a_subject(label: str) -> bool:
    """Whether the staff that it names could be what the question is about."""
    return bool(_ALSO_SUBJECTS.search(label)) and not is_solution_label(label)


def is_staff(word: str) -> bool:
    return bool(re.fullmatch(_STAFF, word))


@lru_cache(maxsize=4096)
def is_secret(word: str) -> bool:
    return word in _SECRETS or any(_is_slip_for(word, secret) for secret in _MISTYPED)


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", plain(text).lower())


def telling_words(text: str) -> list[str]:
    return [w for w in words_of(text) if w not in _FILLER and not re.fullmatch("[a-z]", w)]


def plain(line: str) -> str:
    """Without accents, invisible characters, entities and full-width forms."""
    if line.isascii():
        return html.unescape(line)
    letters = unicodedata.normalize("NFKD", html.unescape(line))
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))


def _is_slip_for(word: str, secret: str) -> bool:
    # "Evolution" and "resolution" are words of their own.
    if abs(len(word) - len(secret)) > 1 or (word[0] != secret[0] and word[0].isascii()):
        return False
    return sorted(word) == sorted(secret) or SequenceMatcher(None, word, secret).ratio() > 0.83
