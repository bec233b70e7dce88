import pickle

import pytest

from handouts.document import Answer, Aside, Option, Picture
from tests.handouts.sheet.sheets import (
    all_of,
    block,
    faults_of,
    solution,
    variant_of,
    warnings_of,
    words,
)

LOOK_ALIKES = [
    *("###Solution", "##Solution", "#Solution", "# Solution", "## Solution", "#### Solution"),
    *("### Solutoin", "### Soluton", "### Solutions", "### Answer", "### Sol", "### Anything"),
    *("## Solutoin", "## Answers", "## Answer key", "## Solution to Precision", "## Q1 (solution)"),
    *("## Marking scheme", "### Part: Solution", "### Solution: 42", "### Hint and solution"),
    *(
        "**Solution**",
        "**Solution:** it is",
        "*Solution.* It is",
        "__Answer__",
        "**Solution** It is",
    ),
    *("Solution", "Solution:", "solution: it is", "SOLUTION", "S O L U T I O N", "Soln.", "Ans: 4"),
    *("Answer: 42", "Answer = 42", "Worked solution", "Model answer (a)", "Solution 2", "Key:"),
    *("Solution - it is", "Solution — it is", "The solution:", "**Marking:** one point", "Rubric"),
    *("Solution\n---", "Solution\n===", "> ### Solution", "> **Solution**", "- ### Solution"),
    *("1. Solution:", "(a) Solution:", "    ### Solution", "\t### Solution", "\\### Solution"),
    *("＃＃＃ Solution", "###\u200bSolution", "**Sоlution**", "**Ѕolution**", "**Solución**"),
    *("&#83;olution", "<h3>Solution</h3>", "<b>Solution</b>", "<details>", "<p hidden>"),
    *("[Solution]", ":::{solution}", "::: solution", "\\begin{solution}", "\\textbf{Solution}"),
    *("<!-- ### Solution -->", "<!-- never closed", "```python\nx = 1\n\n### Solution"),
    *(
        "$$\nx\n### Solution\n$$",
        "Find it.\n###Solution",
        "Find it\nsolution: 42",
        "Find it. ### Solution",
        "`### Solution`",
    ),
    *("| a |\n|---|\n| 1 |\n###Solution", "| a |\n|---|\n| 1 |\n**Solution**", "```solution\n```"),
    *("[x] right\n[ ] wrong", "a) [x] right", "- [x] right\n- wrong", "-[x] right"),
    *(
        "```\nx\n= @numbers\n```",
        "    ```derive\n    x\n    = x\n    ```",
        "```derive\nx\n= x\n```",
    ),
    *("## Sum: solution", "## Sum - Solution", "## Sum solution", "## Solution of Sum"),
    *("## Other (answer)", "## Answer to Sum", "## Alternative solution", "**Mark scheme**"),
    *("## Musterlösung", "## Lösungen", "**Respuesta:** 4", "Ответ: 4", "答案：4", "Lời giải:"),
    *("**Instructor note:** it is", "Note to TAs: it is", "The answer is 42.", "Answer $42$"),
    *("Find it. **Solution:** it is", "Find it. Answer: 4", "Answer: ____42____"),
    *("% hidden", "%% hidden %%", "<!— hidden —>", "/* hidden */", "$$\nx % hidden\n$$"),
    *("- (x) a\n- ( ) b", "- a ✓\n- b", "- [x] a (correct)\n- [ ] b", "[^1]: 42", "[a]: 42"),
    *("### Solution\n\n### Part", "### Solution\n\n## Step 1"),
]
INNOCENT = [
    *(
        "Answer all questions.",
        "**Answer** both parts.",
        "Answer: ________",
        "Explain your\nanswer.",
    ),
    *("Find the solution of the equation.", "## Solution of the normal equations", "## Resolution"),
    *(
        "## Evolution",
        "## Convolution",
        "Selection: pick one.",
        "Gradient: find it.",
        "## Key ideas",
    ),
    *("Solutions are posted on Friday.", "| Answer |\n|---|\n| |", "The entry a[x] is positive."),
    *("Answer (a) before (b).", "Answer the question.", "Answer $x$ or $y$.", "## Short answers"),
    *("The solution $w^*$ is unique.", "The answers, in order, go here.", "Response: binary."),
    *("## Solution paths", "## Closed-form solution", "Answer: (in bits) ______", "Teacher: big"),
    *("Of these 50\n% are spam, or $50%$.", "See [this][1].\n\n[1]: https://example.org"),
    *("Key: $k = Wx$ <!-- show -->", "## Solution to the normal equations <!-- show -->"),
]
PLAIN_LEAKS = [
    *("## Marking criteria", "## Instructor only", "## For TAs", "## Notes for markers"),
    *("## Grader's notes", "## Not for students", "## Common errors (for TAs)", "## Staff only"),
    *("### Part: Grading criteria", "**Marking criteria:** 1 for it", "*For graders:* take 0.7"),
    *("Find x. (Instructor note: it is 3)", "What is x? Answer: 3", "Add 2 and 3. Answer: 5"),
    *('<div class="solution">', "<div id=instructorNote>", '<div\n class="solution">'),
    *('::: {.callout-tip title="Solution"}', "::: {.callout-tip title='Click to see the answer'}"),
    *('::: {.content-visible when-profile="solutions"}', "::: {.content-hidden}", "\\answer{3}"),
    *('!!! note "Solution"', "> [!success]- Answer", "{% if solutions %}", "It is [3]{.answer}."),
    *("[ans: 3]", "What is x? (Ans. 3)", "What is x? [Answer = $x$]", "Is it? [answer: true]"),
    *("- [x] a <- correct\n- [ ] b", "- [x] a <- correct, as above\n- [ ] b", "- a ✔️\n- b"),
    *("- [x] a [correct]\n- [ ] b", "- [x] a\n- [ ] b (wrong: no log)", "- [x] ✅ a\n- [ ] b"),
    *("What is x? % note", "Find $x$. % 3", "$$ x = 1 % note $$", "$$\nx = 1 % note\n$$"),
    *("<!-- old <!-- x --> note -->", "<!-- old\n<!-- x -->\nnote\n-->", "<!-- Solution -->"),
    *("Find it.\n[//]: # (note)", "```python\nx = 3  # SOLUTION\n```"),
]
DOUBTFUL = [
    *("## Midterm solutions", "## Confidential", "## Points breakdown", "## Errors (staff)"),
    *("For staff: 20 a day.", "For examiner's use only", "Award 1 mark for it.", "TODO: check it"),
    *(
        "Let x = 0. The solution is $w$.",
        "What is x? (should be 3)",
        "What is x? => 3",
        "Pick [key: B]",
    ),
    *("Mix them (solution A: 5% salt).", "Find x. [TA: take 3]", "Is it? The answer is yes."),
    "Find $\\text{x}{= 1 % note}$.",
    *("Find x % note", "Add 2 + 3 % should be 5", "Find $x = 1 % note$.", "What is x? // 3"),
    *("- [x] **a**\n- [ ] b", "- [x] a <-- this one\n- [ ] b", "- [x] a\n  <- correct\n- [ ] b"),
    *(
        "<!-- a --> b -->",
        "<!-- a --> b --> c",
        "<!-- a <!-- b --> note",
        "<!-- For TAs -->",
        "::: notes",
    ),
    *("| Q | Answer |\n|---|---|\n| 1 | 2 |", "```python\nanswer = 3\n```"),
]
HONEST = [
    *("50% of cases, or 50 % of them.", "Find 5 % 2, n % 2 and (a + b) % m.", "What % is spam?"),
    *("Plot the avg. % error.", "What is it? % is the remainder.", "{value}`5` % are spam."),
    *("$5 % 2$", "$$ p = 20 % , q = 80 % $$", "$$ 95 % \\text{ sure} $$", "x %in% y, A %*% B"),
    *("| Model | Acc. % | % correct |\n|---|---|---|\n| Approx. % spam | 5 | 6 |", "A --> B"),
    *("## Solution methods", "## Teacher forcing", "## Scoring rules", "## Hidden layers"),
    *("## Genetic markers", "## Staff", "**Instructor:** Dr Smith", "Hand it in\nto the TA."),
    *("The solution of the\nequation is unique.", "For TAs, the mean is 20.", "Full marks: 10"),
    *("Find x (answer: yes/no).", "Find x (example answer: 0.25).", "Is x? Answer: yes or no."),
    *("Find x (your answer: ____).", "Find P(answer = yes).", "Take (query: q, key: k)."),
    *("- [x] acc <- correct / total\n- [ ] b", "- [x] P(correct)\n- [ ] P(wrong)", "Tick ✓ one."),
    *("- [x] Correct\n- [ ] Incorrect", "- [x] **w**\n- [ ] **b**", "<sol> starts a line."),
    *('<div class="hidden-layer">', '::: {.callout-tip title="Solution methods"}'),
    *(
        "<!-- Answer: 3 -->",
        "<!-- Marking criteria: one each -->",
        "| Q | Answer |\n|-|-|\n| 1 | |",
    ),
    *("```python\nkey = f(0)\nx_sol = 5 % 2  # rest\n# TODO: go on\n```",),
]


def asking(line):
    return f"## Sum\n\nWhat is it?\n\n{line}\n\nGo on.\n"


def shown(text, number):
    lines = text.split("\n")
    lines[number - 1] += " <!-- show -->"
    return "\n".join(lines)


@pytest.mark.parametrize("line", PLAIN_LEAKS)
def test_a_plain_leak_is_refused_with_a_way_out_that_works(line):
    [(number, message)] = faults_of(asking(line))
    assert "`<!-- show -->`" in message
    variant = variant_of(shown(asking(line), number))
    assert not variant.warnings
    assert b"<!-- show" not in pickle.dumps(variant.student)


@pytest.mark.parametrize("line", DOUBTFUL)
def test_what_could_be_honest_is_warned_of_with_the_same_way_out(line):
    [(number, message)] = warnings_of(asking(line))
    assert "`<!-- show -->`" in message
    assert not warnings_of(shown(asking(line), number))


@pytest.mark.parametrize("line", HONEST)
def test_honest_text_draws_no_warning(line):
    assert not warnings_of(asking(line))


def test_a_solution_may_hold_what_a_question_may_not():
    notes = "**For TAs:** take 3. [ans: 3]\n\nWhy? % note\n\n- a ✔️\n"
    assert not warnings_of(f"## Sum\n\nWhat is it?\n\n### Solution\n\n{notes}")


def test_the_rules_before_the_first_question_may_say_how_it_is_marked():
    rules = "## Rules {unnumbered}\n\n**Marking criteria:** method counts.\n\n"
    assert not warnings_of(f"{rules}## Sum\n\nAdd.")
    assert faults_of(f"## Sum\n\nAdd.\n\n{rules}")[0][0] == 7
    assert faults_of("Marking: is it fair? % no\n\n## Sum\n\nAdd.")[0][0] == 1
    assert warnings_of("## Marking criteria {unnumbered}\n\nMethod counts.\n\n## Sum\n\nAdd.")


@pytest.mark.parametrize("line", LOOK_ALIKES)
def test_a_misplaced_solution_is_refused(line):
    faults = faults_of(f"## Sum\n\nWhat is it?\n\n{line}\n\nIt is 42.\n")
    assert 5 <= faults[0][0] <= 5 + line.count("\n")


@pytest.mark.parametrize("line", INNOCENT)
def test_ordinary_prose_is_not_taken_for_a_solution(line):
    assert "Go on." in words(variant_of(f"## Sum\n\n{line}\n\nGo on.\n").student)


@pytest.mark.parametrize(
    "heading",
    ["### solution", "### SOLUTION", "### Solution:", "  ### Solution ###", "###\u00a0Solution"],
)
def test_harmless_forms_of_the_heading_hide_what_follows(heading):
    variant = variant_of(f"## Sum\n\nWhat is it?\n{heading}\nIt is 42.\n")
    assert "42" in words(variant.solutions)
    assert "42" not in words(variant.student)


def test_the_introduction_may_say_how_the_sheet_is_marked():
    assert "5 each" in words(variant_of("Grading: 5 each.\n\n## Sum\n\nAdd.").student)
    assert faults_of("What is it?\n\nSolution: 42\n")[0][0] == 3


def test_a_rule_under_a_line_of_a_solution_does_not_start_a_problem():
    [(line, message)] = faults_of("## Sum\n\n### Solution\n\nFirst add\n---\n\nIt is 42.\n")
    assert line == 5
    assert "makes this a heading" in message


def test_the_students_document_holds_nothing_of_a_solution():
    variant = variant_of(
        "<!-- SECRET -->\n## Sum <!-- SECRET -->\n"
        + block("given", "SECRET := 987654")
        + "Pick one. <!-- a\n\nSECRET -->\n\n- [x] this\n- [ ] that\n\n### Hint\n\nThink.\n"
        + solution("SECRET", "= 987654  # SECRET")
        + block("figure sigmoid", "alt: SECRET", "caption: SECRET")
        + "### Marking\n\nSECRET\n\n### Part\n\nAnd this?\n\n### Solution\n\nSECRET\n"
    )
    for secret in (b"SECRET", b"987654", b"sigmoid"):
        assert secret in pickle.dumps(variant.solutions)
        assert secret not in pickle.dumps(variant.student)
    assert [aside.kind for aside in all_of(Aside, variant.student)] == ["hint"]
    assert not all_of(Answer | Picture, variant.student)
    assert [option.correct for option in all_of(Option, variant.student)] == [False, False]
    assert [option.correct for option in all_of(Option, variant.solutions)] == [True, False]


def test_comments_reach_no_document_but_code_keeps_its_own():
    variant = variant_of("## A\n\nUse `<!-- x -->`.\n\n<!--\n## Old\n### Solution\nGONE\n-->\n")
    assert b"GONE" not in pickle.dumps(variant)
    assert b"<!-- x -->" in pickle.dumps(variant.student)


def test_a_question_cannot_use_a_name_from_its_solution():
    text = "## A\n\n{value}`total`\n\n### Solution\n" + block("given", "total := 5")
    assert "`total` has no value" in faults_of(text)[0][1]


def test_a_question_figure_of_logits_leaves_out_their_probabilities():
    def alt(*lines):
        figure = block("figure softmax_bars", "logits: 1, 2, 3", *lines)
        return all_of(Picture, variant_of(f"## A\n{figure}").student)[0].alt

    assert "0.6" not in alt()
    assert "0.6" in alt("answers: true")


def test_a_question_figure_of_the_data_gives_nothing_away():
    data = block("data", "labels: 1, 0, 1, 0", "scores: 0.9, 0.6, 0.4, 0.2")
    variant = variant_of(f"## A\n{data}{block('figure roc')}### Solution\n{block('figure roc')}")
    [asked], (_, answered) = all_of(Picture, variant.student), all_of(Picture, variant.solutions)
    assert "0.75" in answered.alt
    assert answered.sweep
    assert "0.75" not in asked.alt
    assert not asked.sweep
    assert asked.name != answered.name
