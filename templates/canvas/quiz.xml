<?xml version="1.0" encoding="UTF-8"?>
{% from "html/blocks.html" import letters %}
{% from "lms/question.html" import decimal, statement %}
{% macro material(html) %}
<material><mattext texttype="text/html">{{ html | trim | forceescape }}</mattext></material>
{%- endmacro %}
{% macro field(label, entry) %}
<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>
{%- endmacro %}
{% macro kind(question) %}
{% if question.numeric %}numerical_question
{%- elif question.right_options == 1 %}multiple_choice_question
{%- elif question.options %}multiple_answers_question
{%- else %}essay_question{% endif %}
{% endmacro %}
{% macro item(question, ident) %}
<item ident="{{ ident }}" title="{{ question.name | truncate(200) }}">
  <itemmetadata><qtimetadata>
    {{ field("question_type", kind(question)) }}
    {{ field("points_possible", decimal(question.points)) }}
  </qtimetadata></itemmetadata>
  <presentation>
    {{ material(importable(question, statement(question, write))) }}
    {% if question.options %}
    <response_lid ident="response1" rcardinality="{{ 'Single' if question.right_options == 1 else 'Multiple' }}"><render_choice>
      {% for option in question.options %}
      <response_label ident="{{ ident }}_{{ loop.index }}">{{ material(letters[loop.index0] ~ ". " ~ write.prose(option.content)) }}</response_label>
      {% endfor %}
    </render_choice></response_lid>
    {% elif question.numeric %}
    <response_str ident="response1" rcardinality="Single"><render_fib fibtype="Decimal"><response_label ident="answer1"/></render_fib></response_str>
    {% else %}
    <response_str ident="response1" rcardinality="Single"><render_fib><response_label ident="answer1" rshuffle="No"/></render_fib></response_str>
    {% endif %}
  </presentation>
  <resprocessing>
    <outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>
    {% if question.solution %}
    <respcondition continue="Yes">
      <conditionvar><other/></conditionvar>
      <displayfeedback feedbacktype="Response" linkrefid="general_fb"/>
    </respcondition>
    {% endif %}
    <respcondition continue="No">
      <conditionvar>
        {% if question.numeric %}
        {# Canvas takes every numeric condition for a right answer, so there is only this one. #}
        {% set low, high = question.numeric.bounds %}
        <or>
          <varequal respident="response1">{{ decimal(question.numeric.value) }}</varequal>
          <and>
            <vargte respident="response1">{{ decimal(low) }}</vargte>
            <varlte respident="response1">{{ decimal(high) }}</varlte>
          </and>
        </or>
        {% elif question.right_options == 1 %}
        {% for option in question.options %}
        {% if option.correct %}
        <varequal respident="response1">{{ ident }}_{{ loop.index }}</varequal>
        {% endif %}
        {% endfor %}
        {% elif question.options %}
        <and>
          {% for option in question.options %}
          {% set ticked %}<varequal respident="response1">{{ ident }}_{{ loop.index }}</varequal>{% endset %}
          {% if option.correct %}{{ ticked }}{% else %}<not>{{ ticked }}</not>{% endif +%}
          {% endfor %}
        </and>
        {% else %}
        <other/>
        {% endif %}
      </conditionvar>
      {% if question.numeric or question.options %}
      <setvar action="Set" varname="SCORE">100</setvar>
      {% endif %}
    </respcondition>
  </resprocessing>
  {% if question.solution %}
  <itemfeedback ident="general_fb"><flow_mat>{{ material(write.blocks(question.solution)) }}</flow_mat></itemfeedback>
  {% endif %}
</item>
{% endmacro %}
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ id }}" title="{{ title }}">
<section ident="root_section">
{% for questions in groups %}
{% set group = id ~ "_" ~ loop.index %}
<section ident="{{ group }}" title="{{ questions[0].name | truncate(200) }}">
<selection_ordering><selection>
  <selection_number>1</selection_number>
  <selection_extension><points_per_item>{{ decimal(questions[0].points) }}</points_per_item></selection_extension>
</selection></selection_ordering>
{% for question in questions %}
{{ item(question, group ~ "_" ~ loop.index) }}
{%- endfor %}
</section>
{% endfor %}
</section>
</assessment>
</questestinterop>
