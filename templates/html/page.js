// A page is complete without this script. It adds the controls, and computes nothing.
"use strict";

// What is too wide for the screen scrolls. The keyboard must reach it, and the style sheet says so.
function markScrollers() {
  const scrollers = [...document.querySelectorAll(".scrolls")];
  const overflows = scrollers.map((each) => each.scrollWidth > each.clientWidth + 1);
  scrollers.forEach((each, index) => {
    if (overflows[index]) each.tabIndex = 0;
    else each.removeAttribute("tabindex");
  });
}

function setUpSlider(slider) {
  const positions = JSON.parse(slider.dataset.positions);
  const input = slider.querySelector("input");
  const whole = slider.closest(".with-slider") ?? slider;
  const point = slider.querySelector("circle");
  function show() {
    const now = positions[input.value];
    for (const field of whole.querySelectorAll("[data-shows]")) {
      field.textContent = now[field.dataset.shows];
    }
    for (const shape of slider.querySelectorAll("[data-sets]")) {
      for (const [attribute, key] of shape.dataset.sets.split(" ").map((pair) => pair.split(":"))) {
        shape.setAttribute(attribute, now[key]);
      }
    }
    for (const row of whole.querySelectorAll("[data-position]")) {
      const isFlagged = row.classList.toggle("flagged", Number(row.dataset.position) >= input.valueAsNumber);
      row.lastElementChild.textContent = isFlagged ? "positive" : "negative";
    }
    point.setAttribute("cx", now.x);
    point.setAttribute("cy", now.y);
    const counts = `TP ${now.tp}, FN ${now.fn}, FP ${now.fp}, TN ${now.tn}`;
    input.setAttribute("aria-valuetext", `${now.threshold}: ${counts}`);
  }
  input.addEventListener("input", show);
  input.hidden = false;
  // Its own plots move, so they stand in for a figure that marks one threshold.
  if (slider.querySelector(".scores")) whole.classList.add("live");
  show();
}

// A browser may refuse to store anything. The page then only forgets.
function memory(storage, key) {
  return {
    read() {
      try { return JSON.parse(window[storage].getItem(key)); } catch { return null; }
    },
    write(value) {
      try { window[storage].setItem(key, JSON.stringify(value)); } catch { /* nothing is kept */ }
    },
  };
}

function button(text, action) {
  const element = document.createElement("button");
  element.textContent = text;
  element.addEventListener("click", action);
  return element;
}

// Makes a change, and scrolls so that the element stays where it was on the screen.
function holdingStill(element, change) {
  const before = element.getBoundingClientRect().top;
  change();
  scrollBy({ top: element.getBoundingClientRect().top - before, behavior: "instant" });
}

// Scrolls as little as it can to show everything from `first` to `last`, or else their end.
function bringIntoView(first, last) {
  const margin = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop) || 0;
  const above = first.getBoundingClientRect().top - margin;
  const below = last.getBoundingClientRect().bottom + margin - innerHeight;
  scrollBy({ top: Math.max(Math.min(above, 0), below), behavior: "instant" });
}

// A question's answers, such as a tick or a filled table, and its marking notes.
const answersIn = (section) => [...section.querySelectorAll(":scope > :is(.answered, .marking)")];

// A question that has answers and no solution gets an empty one, to hold its button.
function solutionsIn(section) {
  const solutions = [...section.querySelectorAll(":scope > .solution")];
  const answers = answersIn(section);
  if (solutions.length || !answers.length) return solutions;
  const empty = document.createElement("div");
  const notes = answers.find((each) => each.matches(".marking"));
  if (notes) notes.before(empty);
  else answers.at(-1).after(empty);
  return [empty];
}

// The answers come with the last step of the question's solutions.
function showAnswers(section) {
  const isOpen = Boolean(section.querySelector(":scope > .unfinished"));
  for (const each of answersIn(section)) each.classList.toggle("waiting", isOpen);
  for (const each of section.querySelectorAll(":scope > .asked")) each.hidden = !isOpen;
}

// Gives the function that turns its steps on or off.
function setUpSteps(solution, number) {
  // The words after a derivation often give its result, so they wait their turn too.
  const steps = [...solution.querySelectorAll(":scope > :not(.aside-label, .chain), .step")];
  const total = Math.max(steps.length, 1);
  const progress = memory("sessionStorage", `steps ${location.pathname}${location.search} ${number}`);
  let shown = total;
  function show(count) {
    shown = Math.min(count, total);
    steps.forEach((step, index) => step.classList.toggle("waiting", index >= shown));
    solution.classList.toggle("unfinished", shown < total);
    showAnswers(solution.parentElement);
    // It keeps its words and the focus, so one press too many does nothing.
    next.setAttribute("aria-disabled", shown === total);
    all.disabled = shown === total;
    again.disabled = shown === 0;
  }
  function go(count, event) {
    const first = count > shown && steps[shown];
    holdingStill(next, () => {
      show(count);
      markScrollers();
    });
    progress.write(shown);
    next.focus({ preventScroll: true });
    const isByKeyboard = event.detail === 0;
    if (isByKeyboard) bringIntoView((first && (first.matches(".start + *") ? first.parentElement : first)) || next, next);
  }
  const next = button(steps.length ? "Next step" : "Show the answer", (event) => go(Math.min(shown + 1, total), event));
  const all = button("Show all", (event) => go(total, event));
  const again = button("Start again", (event) => go(0, event));
  all.hidden = total === 1;
  const controls = document.createElement("p");
  controls.className = "controls";
  controls.append(next, all, again);
  solution.append(controls);
  return (isOn) => {
    if (!isOn) progress.write(0);
    controls.hidden = !isOn;
    show(isOn ? progress.read() ?? 0 : total);
    requestAnimationFrame(() => solution.setAttribute("aria-live", isOn ? "polite" : "off"));
  };
}

function setUpStepwise(checkbox) {
  const sections = new Set([...document.querySelectorAll(".solution, .answered, .marking")].map((each) => each.parentElement));
  const switches = [...sections].flatMap(solutionsIn).map(setUpSteps);
  const mode = memory("localStorage", "reveal one step at a time");
  function apply() {
    for (const turn of switches) turn(checkbox.checked);
    markScrollers();
  }
  checkbox.addEventListener("change", () => {
    mode.write(checkbox.checked);
    apply();
  });
  checkbox.checked = mode.read() === true;
  checkbox.parentElement.hidden = !switches.length;
  apply();
}

document.querySelectorAll(".slider").forEach(setUpSlider);
document.querySelectorAll(".stepwise input").forEach(setUpStepwise);
document.fonts.ready.then(markScrollers);
addEventListener("load", markScrollers);
addEventListener("resize", markScrollers);
