// A pocket card on paper, in the largest type that fits. All its words come as data.
#let card = json(bytes(sys.inputs.card))
#let (margin, smallest, largest) = (0.45in, 8, 17)
#let (width, height) = card.paper.map(inches => inches * 1in - 2 * margin)
#let (strong-ink, soft-ink, rule) = (rgb("#00507f"), rgb("#444444"), 0.6pt + rgb("#777777"))

#set document(title: card.title, date: none)
#set page(
  width: width + 2 * margin,
  height: if card.is_one_picture { auto } else { height + 2 * margin },
  margin: margin,
  fill: white,
)
#set text(font: card.fonts, fill: rgb("#1a1a1a"), lang: "en", hyphenate: false)
#set par(leading: 0.5em, spacing: 0.65em)
#set block(spacing: 0.65em)

#let sum-of(lengths) = lengths.sum(default: 0pt)
#let widest(contents) = calc.max(0pt, ..contents.map(one => measure(one).width))
#let whole-words(label) = label.split(" ").map(box).join(" ")
#let small(size, body) = text(calc.max(smallest * 1pt, 0.88 * size), body)

#let marked(section, mark) = {
  let (fill, ink) = section.colours.at(mark).map(rgb)
  (fill: fill, body: text(fill: ink, weight: "bold", mark))
}

// The widths of the row labels and of one cell that a panel needs.
#let needs(panel, size) = {
  let words(labels) = labels.map(label => label.split(" ")).flatten().map(small.with(size))
  let cells = panel.cells.flatten().dedup().map(cell => cell.split("/"))
  let mark = widest(cells.flatten().map(text.with(size, weight: "bold"))) + 0.45 * size
  let label = widest(words(panel.columns.last())) + 0.65 * size
  let most = calc.max(..cells.map(array.len))
  let cell = calc.max(1.65 * size, label, mark * most + (most - 1) * 0.7 * size)
  let title(axis) = small(size, strong(axis.first()))
  let wrapped(axis, lines) = calc.max(
    widest(axis.first().split(" ").map(word => small(size, strong(word)))),
    calc.min(widest((title(axis),)), widest((title(axis),)) / lines + 1.2 * size),
  )
  let gutter = calc.max(widest(panel.rows.last().map(small.with(size))), wrapped(panel.rows, 2.5))
  let count = panel.columns.last().len()
  (gutter: gutter + 0.5 * size, cells: calc.max(count * cell, wrapped(panel.columns, 2)))
}

#let caption(panel) = {
  strong((panel.heading, panel.corner.replace(" at (", "\u{a0}at (")).filter(one => one != "").join(": "))
}

#let table-of(section, panel, size, air, gutter) = {
  let is-split = panel.cells.flatten().any(cell => "/" in cell)
  let (labels, gap) = (panel.columns.last(), 1.2pt + white)
  let between = if is-split { 5pt + white } else { gap }
  let row(label, marks) = (
    grid.cell(align: right + horizon, inset: (right: 0.35em), small(size, label)),
    // A cell is six columns, which it shares out between its marks.
    ..marks.map(cell => cell.split("/")).map(own => own.enumerate().map(((place, mark)) => {
      let (fill, body) = marked(section, mark)
      let sides = (
        y: gap,
        left: if place == 0 { between },
        right: if place + 1 == own.len() { between },
      )
      grid.cell(colspan: calc.quo(6, own.len()), fill: fill, stroke: sides, body)
    })).flatten(),
  )
  set par(leading: 0.35em)
  grid(
    columns: (gutter, ..(1fr,) * 6 * labels.len()),
    align: center + horizon,
    inset: (_, row) => (y: if row < 2 { 0.27em } else { air }),
    grid.cell(rowspan: 2, align: right + bottom, inset: (right: 0.35em, y: 0.27em), {
      small(size, text(fill: strong-ink, strong(panel.rows.first())))
    }),
    grid.cell(colspan: 6 * labels.len(), align: bottom + center, stroke: (bottom: if labels.len() > 1 { rule }), {
      small(size, text(fill: strong-ink, strong(panel.columns.first())))
    }),
    ..labels.map(label => grid.cell(colspan: 6, align: bottom + center, small(size, whole-words(label)))),
    ..panel.rows.last().zip(panel.cells).map(pair => row(..pair)).flatten(),
  )
}

// Tables stand side by side for as long as they fit, and share out the room that is left.
#let panels-of(section, size, air, room) = {
  let (gap, rows) = (1.3 * size, ())
  let across(row) = sum-of(row.map(one => one.gutter + one.cells + gap)) - gap
  for panel in section.panels {
    let one = (panel: panel) + if panel.cells != () { needs(panel, size) }
    let is-beside = rows != () and (rows.last() + (one,)).all(own => "cells" in own)
    if is-beside and across(rows.last() + (one,)) <= room {
      rows.last().push(one)
    } else {
      rows.push((one,))
    }
  }
  for row in rows {
    if "cells" not in row.first() {
      par[#caption(row.first().panel)#strong(": ")#row.first().panel.words]
      continue
    }
    let stretch = calc.min(1.8, 1 + (room - across(row)) / sum-of(row.map(one => one.cells)))
    block(above: 0.85em, breakable: false, grid(
      columns: row.map(one => one.gutter + one.cells * stretch),
      column-gutter: gap,
      row-gutter: 0.35em,
      ..row.map(one => align(bottom, block(width: if row.len() == 1 { room } else { 100% }, caption(one.panel)))),
      ..row.map(one => table-of(section, one.panel, size, air, one.gutter)),
    ))
  }
}

#let section-of(section, size, air, room) = block(width: room, above: 0pt, below: 0pt, {
  set text(size)
  block(width: 100%, fill: strong-ink, inset: (x: 0.45em, y: 0.4em), radius: 2pt, {
    text(1.08em, fill: white, strong(section.title))
  })
  if section.note != "" { par(small(size, section.note)) }
  if section.lines.len() > 1 {
    enum(spacing: 0.55em, numbering: n => strong[#n.], ..section.lines)
  } else {
    section.lines.map(par).join()
  }
  if section.lead != "" { par(section.lead) }
  panels-of(section, size, air, room)
  let keys = section.legend.pairs().filter(((mark, words)) => mark != words).map(((mark, words)) => {
    let (fill, body) = marked(section, mark)
    [#box(fill: fill, inset: (x: 0.4em), outset: (y: 0.22em), body)~#box(words)]
  })
  if keys != () { block(above: 0.85em, par(leading: 0.7em, keys.join([#h(0.8em, weak: true) ]))) }
  if section.last != "" { par(section.last) }
  if section.aid != () {
    // Facts that are too wide for the room go on in a second strip.
    let columns = array.zip(..section.aid)
    let wide = sum-of(columns.map(own => widest(own.map(small.with(size))) + 0.8 * size))
    let each = calc.ceil((columns.len() - 1) / calc.ceil(wide * 1.1 / room))
    for some in columns.slice(1).chunks(each) {
      let strip = array.zip(columns.first().map(strong), ..some)
      let cells = strip.flatten().map(small.with(size))
      table(columns: some.len() + 1, stroke: rule, inset: 0.35em, align: center + horizon, ..cells)
    }
  }
})

// The lowest way to stack the sections in order, where a run of them may share two columns.
#let stacked(sections, size, air) = {
  let (gap, between) = (1.5 * size, 1.1 * size)
  let laid(section, room) = {
    let tables = section.panels.filter(one => one.cells != ()).map(one => needs(one, size))
    let fits = tables.all(one => one.gutter + one.cells <= room)
    let body = section-of(section, size, air, room)
    (body: body, height: measure(body).height + between + if fits { 0pt } else { height })
  }
  let column(some) = stack(spacing: between, ..some.map(one => one.body))
  let high(some) = sum-of(some.map(one => one.height))
  let wide = sections.map(one => laid(one, width))
  let narrow = sections.map(one => laid(one, (width - gap) / 2))
  let best = ((),)
  for end in range(1, sections.len() + 1) {
    let ways = (best.last() + (wide.at(end - 1),),)
    for start in range(end - 1) {
      for cut in range(start + 1, end) {
        let halves = (narrow.slice(start, cut), narrow.slice(cut, end))
        let body = grid(columns: 2, column-gutter: gap, ..halves.map(column))
        ways.push(best.at(start) + ((body: body, height: calc.max(..halves.map(high))),))
      }
    }
    best.push(ways.sorted(key: high).first())
  }
  (body: column(best.last()), height: high(best.last()))
}

#let most(low, high, will-do, halvings: 5) = {
  for _ in range(halvings) {
    let middle = (low + high) / 2
    if will-do(middle) { low = middle } else { high = middle }
  }
  low
}

#let side(sections, is-front) = context {
  let top(size) = block(width: width, below: 0.9 * size, {
    set text(size)
    let subtitle = if is-front { card.subtitle } else { "The back of the card" }
    par[#text(calc.max(16pt, 1.5 * size), strong(card.title)) #h(0.4em) #box(text(fill: soft-ink, subtitle))]
    if card.how != "" { par(card.how) }
  })
  let foot(size) = if is-front {
    block(width: width, stroke: (top: rule), inset: (top: 0.6 * size), above: 0pt, {
      set text(calc.max(smallest * 1pt, calc.min(10.5pt, 0.88 * size)))
      if card.example != "" { par[#strong[Example.] #card.example] }
      par(card.notes.join(" "))
      par(text(smallest * 1pt, fill: soft-ink, card.small_print.join(" ")))
    })
  }
  let fits(size, air) = {
    let around = measure(top(size)).height + measure(foot(size)).height
    stacked(sections, size, air).height + around + 0.5 * size <= height
  }
  // Height that the type cannot use goes to the rows of the tables.
  let size = most(smallest * 1pt, largest * 1pt, size => fits(size, 0.25em))
  let air = most(0.25em, 0.7em, air => fits(size, air), halvings: 3)
  block(height: if fits(size, air) { height } else { auto }, {
    top(size)
    stacked(sections, size, air).body
    v(1fr)
    foot(size)
  })
}

#side(card.sections.filter(one => not one.is_overleaf), true)
#let overleaf = card.sections.filter(one => one.is_overleaf)
#if overleaf != () {
  if card.is_one_picture { v(2 * margin) } else { pagebreak() }
  side(overleaf, false)
}
