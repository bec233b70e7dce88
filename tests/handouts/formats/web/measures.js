// What the tests measure on a page. Each list is of faults, and is empty when all is well.
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const box = (element) => element.getBoundingClientRect();
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true }) && box(element).height > 0;
  const shown = (selector, root) => all(selector, root).filter(isShown);
  const named = (element) => `${element.localName}: ${element.textContent.trim().slice(0, 40)}`;
  const scrolls = (element) => getComputedStyle(element).overflowX === "auto" && element.scrollWidth > element.clientWidth + 1;
  const scrollerOf = (element) => element && (scrolls(element) ? element : scrollerOf(element.parentElement));
  const isInView = (element) => box(element).top >= 0 && box(element).bottom <= innerHeight + 1;

  window.measure = {
    shown: (selector) => shown(selector).map((each) => each.textContent.trim()),
    scrollers: () => shown("body *").filter(scrolls).map(named),
    // Beyond the screen or the paper, with nothing to scroll.
    cutOff: () => shown("math, img, table, p, button")
      .filter((each) => box(each).right > document.documentElement.clientWidth + 1 && !scrollerOf(each))
      .map(named),
    withoutCue: () => shown("body *").filter(scrolls)
      .filter((each) => each.tabIndex < 0 || !getComputedStyle(each, "::after").content.includes("scroll"))
      .map(named),
    // The pixels to which each picture scales a label of 9 points.
    labelSizes: () => shown("img").map((each) => 12 * box(each).height / each.naturalHeight),
    // For each formula on several lines, how far the later ones start to the right of the first.
    hangs: () => shown(".start, .formula, .display").flatMap((formula) => {
      const [first, ...rest] = all("math", formula).map(box);
      const starts = rest.filter((piece, index) => piece.left < [first, ...rest][index].right - 1);
      return starts.length ? [Math.min(...starts.map((piece) => piece.left - first.left))] : [];
    }),
    brokenPieces: () => shown("math").filter((piece) => {
      const parts = [...piece.children].map(box);
      return parts.some((part, index) => index && part.left < parts[index - 1].left - 10);
    }).map(named),
    overReasons: () => shown(".step").filter((step) => {
      const reason = box(step.querySelector(".reason"));
      return reason.height && all(".formula math", step).map(box).some(
        (piece) => piece.right > reason.left + 1 && piece.bottom > reason.top + 4 && piece.top < reason.bottom);
    }).map(named),
    focus() {
      const element = document.activeElement;
      const step = shown(":scope > :not(.chain, .controls), .step", element.closest(".solution") ?? element).at(-1);
      return {
        text: element.textContent,
        isOnPage: element !== document.body,
        isInView: box(element).top < innerHeight && box(element).bottom > 0 && (element.localName !== "button" || isInView(element)),
        isStepInView: !step || isInView(step) || box(element).bottom - box(step).top > innerHeight - 40,
        isSpent: element.getAttribute("aria-disabled") === "true",
      };
    },
    middleOf(selector) {
      const { left, top, width, height } = box(document.querySelector(selector));
      return [left + width / 2, top + height / 2];
    },
    slider() {
      const slider = document.querySelector(".with-slider");
      const texts = all("[data-shows]", slider).map((field) => [field.dataset.shows, field.textContent]);
      const [axes, line] = [".axes", ".cut"].map((shape) => slider.querySelector(shape).getBBox());
      return {
        ...Object.fromEntries(texts),
        line: (line.x - axes.x) / axes.width,
        rows: all(".cases tbody tr", slider).map((row) => [...row.cells].map((cell) => cell.textContent)),
      };
    },
  };
  return document.fonts.ready.then(() => new Promise(requestAnimationFrame));
})()
