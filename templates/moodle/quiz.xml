<?xml version="1.0" encoding="UTF-8"?>
{% import "moodle/cloze.html" as cloze %}
{% from "lms/question.html" import decimal, statement %}
{# HTML, escaped once more for XML. Each field carries its own copy of the pictures it shows. #}
{% macro html() %}
{% set write = new_markup() %}
<text>{{ caller(write) | trim | forceescape }}</text>
{% for name, content in write.pictures.items() %}
<file name="{{ name }}" path="/" encoding="base64">{{ base64(content) }}</file>
{% endfor %}
{% endmacro %}
{% macro feedback(sentence) %}
<feedback format="html">{% call(write) html() %}{{ write.prose(sentence) }}{% endcall %}</feedback>
{%- endmacro %}
{% macro single(question, name) %}
<question type="{{ 'numerical' if question.numeric else 'multichoice' if question.options else 'essay' }}">
  <name><text>{{ name }}</text></name>
  <questiontext format="html">{% call(write) html() %}{{ statement(question, write) }}{% endcall %}</questiontext>
  <generalfeedback format="html">{% call(write) html() %}{{ write.blocks(question.solution) }}{% endcall %}</generalfeedback>
  <defaultgrade>{{ decimal(question.points) }}</defaultgrade>
  {% if question.numeric %}
  <answer fraction="100">
    <text>{{ decimal(question.numeric.value) }}</text>
    <tolerance>{{ decimal(question.numeric.tolerance) }}</tolerance>
  </answer>
  {# The first answer that matches counts, so these come after the right one. #}
  {% for wrong, sentence in question.numeric.mistakes %}
  <answer fraction="0">
    <text>{{ decimal(wrong.value) }}</text>
    <tolerance>{{ decimal(wrong.tolerance) }}</tolerance>
    {{ feedback(sentence) }}
  </answer>
  {% endfor %}
  {% elif question.options %}
  <single>{{ "true" if question.right_options == 1 else "false" }}</single>
  <shuffleanswers>false</shuffleanswers>
  <answernumbering>ABCD</answernumbering>
  {% for option in question.options %}
  <answer fraction="{{ fraction(question, option.correct) }}" format="html">{% call(write) html() %}{{ write.prose(option.content) }}{% endcall %}{{ feedback(option.feedback) if option.feedback }}</answer>
  {% endfor %}
  {% else %}
  <responseformat>editor</responseformat>
  <responserequired>0</responserequired>
  <responsefieldlines>15</responsefieldlines>
  <attachments>1</attachments>
  <attachmentsrequired>0</attachmentsrequired>
  <graderinfo format="html">{% call(write) html() %}{{ write.blocks(question.marking) }}{% endcall %}</graderinfo>
  {% endif %}
</question>
{% endmacro %}
{% macro with_gaps(parts, name) %}
<question type="cloze">
  <name><text>{{ name }}</text></name>
  <questiontext format="html">{% call(write) html() %}{{ cloze.statement(parts, write) }}{% endcall %}</questiontext>
  <generalfeedback format="html">{% call(write) html() %}{{ cloze.solution(parts, write) }}{% endcall %}</generalfeedback>
</question>
{% endmacro %}
<quiz>
{% for category in categories %}
<question type="category">
  {# With no context such as $course$ in front, it goes to the bank that the user chose. #}
  <category><text>top/{{ path_segment(title) }}/{{ path_segment(category.name) }}</text></category>
  <info format="html"><text>Add one random question from this category to your quiz. If the sheet changes, it is imported as another edition: point the quiz at that, and delete this one.</text></info>
</question>
{% for parts in category.variants %}
{% set name = path_segment(category.name) ~ (", variant %d" % loop.index if loop.length > 1 else "") %}
{{ with_gaps(parts, name) if parts | length > 1 else single(parts[0], name) }}
{%- endfor %}
{% endfor %}
</quiz>
