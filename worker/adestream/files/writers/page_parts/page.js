"use strict";

// Only one page of matches is laid out at a time, which keeps thousands of cases quick.
const PAGE = 100;
const byId = (id) => document.getElementById(id);
const cases = [...byId("cases").children];
const facets = [...document.querySelectorAll("[data-facet]")];
const lowerTexts = new Map();
let limit = PAGE;

function lowerText(article) {
  if (!lowerTexts.has(article)) lowerTexts.set(article, article.textContent.toLowerCase());
  return lowerTexts.get(article);
}

function hasFacet(article, { dataset: { facet }, value }) {
  if (facet === "verdict") return article.dataset.verdict === value;
  return [...article.querySelectorAll(`b.${facet}`)].some((name) => name.textContent === value);
}

function show() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const pressed = facets.filter((button) => button.ariaPressed === "true");
  let matches = 0;
  for (const article of cases) {
    const match =
      words.every((word) => lowerText(article).includes(word)) && pressed.every((button) => hasFacet(article, button));
    if (match) matches += 1;
    const hidden = !match || matches > limit;
    if (article.hidden !== hidden) article.hidden = hidden;
  }
  const number = (count) => count.toLocaleString("en");
  const share = matches === cases.length ? "" : `${number(matches)} of `;
  byId("count").value = `${share}${number(cases.length)} ${cases.length === 1 ? "case" : "cases"}`;
  byId("none").hidden = matches > 0;
  byId("more").hidden = matches <= limit;
  byId("more").textContent = `Show more (${number(matches - limit)} left)`;
}

function showUpTo(count) {
  limit = count;
  show();
}

function refilter() {
  showUpTo(PAGE);
  scrollTo(0, 0);
}

function light({ target }) {
  for (const mark of document.querySelectorAll("mark.lit")) mark.classList.remove("lit");
  const row = target.closest("[data-row]");
  if (!row) return;
  for (const mark of row.closest("article").querySelectorAll(`[data-of~="${row.dataset.row}"]`)) mark.classList.add("lit");
}

for (const button of facets) {
  button.addEventListener("click", () => {
    const wasPressed = button.ariaPressed === "true";
    for (const other of facets) if (other.dataset.facet === button.dataset.facet) other.ariaPressed = "false";
    button.ariaPressed = String(!wasPressed);
    refilter();
  });
}
byId("search").addEventListener("input", refilter);
byId("more").addEventListener("click", () => showUpTo(limit + PAGE));
byId("cases").addEventListener("mouseover", light);
byId("cases").addEventListener("focusin", light);
addEventListener("beforeprint", () => showUpTo(Infinity));
addEventListener("afterprint", () => showUpTo(PAGE));

show();
document.body.classList.add("paged");
