// What sheets and slides share. The lengths are those of latex/macros.tex.

#let accent = rgb("1F4E79")
#let quiet = rgb("4A4A4A")
#let warning = rgb("A4320B")

#let base(size, body) = {
  let signs = (name: "New Computer Modern Math", covers: regex("[←-⋿]"))
  set text(font: (signs, "New Computer Modern", signs.name), size: size, lang: "en")
  set text(top-edge: 0.72em, bottom-edge: -0.22em)
  set par(leading: 0.29em, spacing: 0.89em)
  set list(indent: 1em, body-indent: 0.5em, spacing: 0.59em)
  set enum(indent: 0.7em, body-indent: 0.5em, spacing: 0.59em)
  show math.equation: set text(weight: 400)
  body
}

#let small(body, fill: quiet) = text(0.91em, fill: fill, body)
#let lead-in(body, fill: black) = text(fill: fill, body) + h(0.5em)
#let step-mark(body) = text(fill: warning, weight: "bold")[\[#body\]]
#let reveal(shown, body) = if shown { body } else { hide(body) }
// Only its last block stays with the next, since a sticky block moves to a new page whole.
#let kept(body) = {
  let (..others, last) = ([],) + body.at("children", default: (body,))
  if last.func() != block { return block(sticky: true, width: 100%, body) }
  others.join()
  block(
    above: last.at("above", default: auto), below: last.at("below", default: auto),
    sticky: true, width: 100%, last,
  )
}
// It is painted, since an empty block would not keep its question on the same page.
#let answer-space(height) = block(above: 0pt, width: 100%, height: height, fill: white, breakable: false)
#let beyond-lecture(size) = box(
  text(size, weight: "regular", style: "italic", fill: accent)[beyond the lecture],
)

// A formula with its reading.
#let spoken(alt, formula) = math.equation(alt: alt, formula.body)

// The same in display style, on one line or several, in a box as high as its ink.
#let displayed(alt, boxed: false, first, ..others) = {
  let line(body) = box(math.equation(alt: alt, math.display(body)))
  let body = line(first.body)
  for other in others.pos() {
    body += linebreak() + h(1em) + pdf.artifact(line(math.class("normal", box()) + other.body))
  }
  box(..if boxed { (stroke: 0.4pt, inset: 0.3em) }, {
    set text(top-edge: "bounds", bottom-edge: "bounds")
    set par(leading: 0.5em, justify: false)
    body
  })
}

// Shrinks the body if it is larger than that. Needs a context.
#let fit(width, height, body) = {
  let size = measure(body)
  if size.width <= width and size.height <= height { return body }
  let factor = calc.min(width / size.width, height / size.height)
  box(scale(factor * 100%, reflow: true, box(width: size.width + 0.01pt, body)))
}
#let fit-line(width, body) = context fit(width.to-absolute(), 0.7 * page.height, body)
#let centred(body, snug: true) = block(
  above: 1em, below: 1.1em, width: 100%, breakable: false,
  align(center, if snug {
    layout(size => fit(size.width, calc.max(page.height - 55mm, 66mm), body))
  } else { body }),
)

#let conditions(lead, ..items) = {
  set par(justify: false, leading: 0.4em)
  par(lead + lead-in[Given] + items.pos().join(h(0.6em, weak: true) + sym.zws))
}

#let strut = box(width: 0pt, height: 1.2em, baseline: 0.36em)
#let blank = box(width: 15em, height: 2.3em, baseline: 0.4em, stroke: (bottom: 0.4pt))

// A `snug` formula may be too wide. A reason goes `below` one that leaves it no room.
#let step(relation, formula, reason, ..options) = (
  relation: relation, formula: formula, reason: reason,
  number: none, snug: false, below: false, keep: true, shown: true,
) + options.named()

// `reasons` is their share of the line. A start that is `alone` has a line to itself.
#let derivation(start, reasons, alone: false, shown: true, ..steps) = {
  let rows(first, stretch) = layout(size => {
    let em = 1em.to-absolute()
    let tallest = 0.7 * page.height
    let left-side = 2 * em + if alone { em } else { measure(start).width }
    let reason-width = reasons * size.width
    let row(shown, body) = block(width: 100%, reveal(shown, strut + body))
    set par(justify: false)
    set block(spacing: 0.55em)

    if first and alone { row(shown, h(2em) + fit(size.width - 2 * em, tallest, start)) }
    for (position, step) in stretch.enumerate() {
      let beside = if step.below { 0pt } else { reason-width + 0.6 * em }
      row(step.shown, {
        box(width: left-side - 0.01pt, {
          if step.number != none { box(width: 0pt, small[(#step.number)]) }
          h(1fr)
          if first and position == 0 and not alone { start }
        })
        box(width: 1.4em, h(1fr) + step.relation + h(1fr))
        let room = size.width - left-side - 1.4 * em - beside
        if step.snug { fit(room, tallest, step.formula) } else { step.formula }
        if step.reason != [] {
          if step.below { linebreak() }
          h(1fr) + box(width: reason-width, small(step.reason))
        }
      })
    }
  })

  // A block for each stretch of steps, between which a page may end.
  let stretches = ((),)
  for step in steps.pos() {
    stretches.last().push(step)
    if not step.keep { stretches.push(()) }
  }
  for (position, stretch) in stretches.enumerate() {
    block(
      above: if position == 0 { 0.9em } else { 0.55em },
      below: if position == stretches.len() - 1 { 1.2em } else { 0.55em },
      width: 100%, breakable: false, rows(position == 0, stretch),
    )
  }
}

#let listing(..lines) = pad(left: 2em, {
  set par(justify: false)
  raw(lines.pos().join("\n", default: ""), block: true)
})

#let option(letter, body, correct: false, shown: true) = block(above: 0.64em, inset: (left: 4.2em), {
  let tick = box(width: 0.68em, height: 0.68em, stroke: 0.4pt, fill: if correct and shown { accent })
  h(-2.7em) + box(width: 2.7em)[#tick#h(0.55em)#letter.]
  body
  if correct { h(1em) + reveal(shown, text(fill: accent, weight: "bold")[correct]) }
})
#let choices(..options) = block(width: 100%, breakable: options.pos().len() > 6, options.pos().join())

// A row with room for a fraction.
#let roomy(gap, ..cells) = cells.pos().map(table.cell.with(align: horizon, inset: (x: 0.55em, y: gap)))
#let blank-cell = box(width: 3.5em, height: 1.3em, baseline: 0.2em, stroke: (bottom: 0.4pt + luma(60%)))
#let ruled-table(columns, alignment, header, snug: true, ..cells) = centred(snug: snug, {
  set par(justify: false)
  table(
    columns: columns, align: alignment.map(side => side + if columns.all(width => width == auto) { horizon } else { top }),
    stroke: none, inset: (x: 0.55em, y: 0.27em),
    table.hline(stroke: 0.08em),
    ..if header != () { (table.header(..roomy(0.45em, ..header)), table.hline(stroke: 0.05em)) },
    ..cells.pos(),
    table.hline(stroke: 0.08em),
  )
})

#let picture(path, alt, caption, width: auto, tallest: 40em) = block(above: 1.1em, below: 1.1em, width: 100%, breakable: false, {
  layout(size => {
    let natural = measure(image(path, alt: alt))
    let wanted = if width == auto { calc.min(natural.width, size.width) } else { width * size.width }
    let shown = calc.min(wanted, tallest.to-absolute() * (natural.width / natural.height))
    align(center, image(path, alt: alt, width: shown))
  })
  if caption != [] { block(above: 0.5em, width: 100%, inset: (x: 2em), align(center, small(caption))) }
})
