// The list of steps and problems.

import { byId, icon, make, show, write } from "./dom.js";

/** @typedef {{number: number, verb: string, text: string, person: boolean, outcome: string, failure: string, problems: string[], seconds: number}} Step */

/** @type {Record<string, string>} */
const ICONS = { ok: "ok", problem: "mark", failed: "cross", running: "spin" };

/** A line starts with `!` for a problem and `?` for a warning. @param {string} line */
const drawProblem = (line) => make("li", { className: line[0] === "!" ? "problem" : "warning" }, line.slice(2));

/** @param {Step} step */
function drawStep(step) {
  const isRequest = step.verb === "human" && step.outcome === "running";
  const mark = step.person ? icon("person", "by a person") : isRequest ? icon("bell", "waiting") : icon(ICONS[step.outcome], step.outcome);
  return make(
    "li",
    { className: step.person ? "person" : isRequest ? "request" : step.outcome },
    mark,
    make(
      "div",
      {},
      make("p", {}, make("b", {}, step.verb), ` ${step.text}`),
      !!step.failure && make("p", { className: "why" }, step.failure),
      step.problems.length > 0 && make("ul", { className: "problems" }, ...step.problems.map(drawProblem)),
    ),
    step.seconds >= 0.5 && make("span", { className: "time" }, `${step.seconds.toFixed(1)} s`),
  );
}

/** @param {Step[]} steps @param {string[]} late */
export function showFeed(steps, late) {
  const feed = byId("feed");
  const wasAtEnd = feed.scrollHeight - feed.scrollTop - feed.clientHeight < 40;
  show(byId("steps"), steps, drawStep);
  show(byId("late"), late, drawProblem);
  byId("quiet").hidden = steps.length + late.length > 0;
  const count = [...steps.flatMap((step) => step.problems), ...late].filter((line) => line[0] === "!").length;
  write("tally", count ? `${count} problem${count > 1 ? "s" : ""}` : "");
  if (wasAtEnd) feed.scrollTop = feed.scrollHeight;
}
