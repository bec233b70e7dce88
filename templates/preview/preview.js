// Loads the page again when the sheet is saved, and keeps the reader's place.
"use strict";

const bar = document.querySelector(".preview");
const problems = [...document.querySelectorAll(".problem")];

// After a save the place is a height. Between the key and the students' page it is a problem.
function remember(problem) {
  const top = problem < 0 ? 0 : problems[problem].offsetTop;
  sessionStorage.setItem("place", JSON.stringify({ problem, below: scrollY - top }));
}

function restore(place) {
  const problem = problems[place.problem];
  const below = problem ? Math.min(place.below, Math.max(problem.offsetHeight - 200, 0)) : place.below;
  const height = (problem?.offsetTop ?? 0) + below;
  // A page that is short for the moment must not lose the place.
  document.body.style.minHeight = `${height + innerHeight - 100}px`;
  scrollTo(0, height);
}

async function reloadOnChange() {
  for (;;) {
    try {
      const answer = await fetch(`changed?since=${bar.dataset.edition}`);
      if (await answer.json()) break;
    } catch {
      bar.querySelector(".state").textContent = "The preview has stopped.";
      bar.dataset.edition = "";
      await new Promise((resume) => setTimeout(resume, 2000));
    }
  }
  remember(-1);
  location.reload();
}

for (const link of bar.querySelectorAll("a")) {
  link.addEventListener("click", () => remember(problems.findLastIndex((each) => each.offsetTop <= scrollY + 100)));
}
for (const button of bar.querySelectorAll("button")) {
  const notices = document.querySelectorAll(`.notice.${button.className}`);
  let turn = 0;
  button.addEventListener("click", () => notices[turn++ % notices.length].scrollIntoView({ block: "center" }));
}

const place = JSON.parse(sessionStorage.getItem("place"));
sessionStorage.removeItem("place");
history.scrollRestoration = place ? "manual" : "auto";
if (place) restore(place);
addEventListener("load", async () => {
  await document.fonts.ready;
  if (place) restore(place);
  history.scrollRestoration = "auto";
  reloadOnChange();
});
