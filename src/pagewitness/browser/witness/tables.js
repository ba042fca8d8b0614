// Tables as rows of cell texts.

import { attribute, box, census, childrenOf, holds, isElement, nearest, style } from "./dom.js";
import { generatedAround, iconIn } from "./drawn.js";
import { identityOf } from "./handles.js";
import { nameOf } from "./names.js";
import { checkedState, isControl, roleOf, valueOf } from "./roles.js";
import { isSecret } from "./secrets.js";
import { isVisible } from "./sight.js";
import { textOf, tidy } from "./text.js";
import { declaredRows, offsetIn, virtualLists } from "./virtual.js";

// Beyond any row's place in pixels.
const FAR = 1e9;

/** @param {Element} element */
const isTable = (element) => /^(table|grid|treegrid)$/.test(roleOf(element));

/** For a cell with no text or value. @param {Element} cell */
function drawingIn(cell) {
  const generated = [cell, ...census(cell).elements].flatMap(generatedAround).filter(Boolean).join(" ");
  const icon = generated ? null : iconIn(cell);
  return icon ? icon.name || `[${["icon", icon.hint].join(" ").trim()}]` : generated;
}

/** @param {Element} cell */
function contentOf(cell) {
  const fields = census(cell).elements.filter((each) => isControl(each) && isVisible(each) && !isSecret(each));
  const values = fields.map((each) => (each.matches("input, select, textarea") ? (checkedState(each) ?? valueOf(each) ?? "") : ""));
  // A grid's header is cut off where its body is scrolled away.
  const isCutOff = roleOf(cell) === "columnheader" && cell.checkVisibility({ visibilityProperty: true }) && !!cell.closest("[role=grid], [role=treegrid]");
  return [textOf(cell), ...values].join(" ").trim() || (isCutOff && tidy(/** @type {HTMLElement} */ (cell).innerText)) || drawingIn(cell);
}

/** Some grids put each cell at its place in one block, so only those places tell its row and column. Empty for any other row.
 * @param {Element} block @returns {import("./protocol.js").Table["rows"]} */
function placedRowsIn(block) {
  const cells = childrenOf(block).filter(isElement);
  if (!cells.every((cell) => style(cell).position === "absolute" && !cell.hasAttribute("aria-colindex"))) return [];
  /** @type {Map<number, [number, string][]>} */
  const rows = new Map();
  for (const cell of cells.filter(isVisible)) {
    const [top, left] = [Math.round(box(cell).top - box(block).top), Math.round(box(cell).left - box(block).left)];
    rows.set(top, [...(rows.get(top) ?? []), [left, contentOf(cell)]]);
  }
  return Array.from(rows, ([place, cells]) => ({ place, cells }));
}

/** Each text with the number of its column. @param {Element} row */
function cellsOf(row) {
  const numbered = census(row).elements.filter((each) => each.hasAttribute("aria-colindex") && nearest(each, (above) => roleOf(above) === "row") === row);
  const isCell = (/** @type {Element} */ each) => /cell|header/.test(roleOf(each));
  const all = childrenOf(row).filter(isElement);
  // The handles for resizing may stand between the cells.
  const children = all.some(isCell) ? all.filter((each) => isCell(each) || each.firstChild || each.matches("td, th")) : all;
  const cells = children.some((each) => isCell(each) && !numbered.includes(each)) || !numbered.length ? children : numbered;
  let column = 0;
  return cells.filter((cell) => style(cell).display !== "none").flatMap((cell) => {
    const texts = [contentOf(cell), ...Array(Math.min(50, Math.max(1, +attribute(cell, "colspan") || 1)) - 1).fill("")];
    column = +attribute(cell, "aria-colindex") || column + 1;
    return texts.map((text, index) => /** @type {[number, string]} */ ([index ? ++column : column, text]));
  });
}

/** Each visible table in the scope. @param {Element} scope @returns {import("./protocol.js").Table[]} */
export function tables(scope) {
  return [scope, ...census(scope).elements].filter((each) => isTable(each) && isVisible(each)).map((table) => {
    const drawn = census(table).elements.filter((each) => roleOf(each) === "row" && nearest(each, isTable) === table && isVisible(each));
    const own = virtualLists(document).find(({ rows }) => holds(table, rows[0]));
    // Each row of a list may be a table by itself.
    const list = own ?? (drawn.length === 1 ? virtualLists(document).find(({ rows }) => rows.some((row) => holds(row, table))) : undefined);
    const isNumbered = drawn.every((row) => row.hasAttribute("aria-rowindex"));
    // A virtual list reuses its elements, in any order, and stands spacers in for the rest.
    const rows = list ? drawn.filter((row) => textOf(row) || row.hasAttribute("aria-rowindex")) : drawn;
    const placeOf = (/** @type {Element} */ row, /** @type {number} */ index) => {
      if (isNumbered) return +attribute(row, "aria-rowindex");
      const isBody = list?.rows.some((each) => holds(each, row)) && !row.querySelector("[role=columnheader], th:not([scope=row])");
      if (list && isBody) return Math.round(offsetIn(list.scroller, box(row).top));
      const isFooter = list && list.rows[0].compareDocumentPosition(row) & 4;
      return isFooter ? FAR - (rows.length - index) : index - FAR;
    };
    const declared = declaredRows(table);
    const placed = drawn.length === 1 ? placedRowsIn(drawn[0]) : [];
    return {
      identity: list && !own ? `rows of ${identityOf(list.room)}` : identityOf(table),
      name: nameOf(table),
      rows: placed.length ? placed : rows.map((row, index) => ({ place: placeOf(row, index), cells: (list && placedRowsIn(row)[0]?.cells) || cellsOf(row) })),
      declared: table.hasAttribute("aria-rowcount") && declared < Infinity ? declared : 0,
      isVirtual: !!list,
      isPlaced: drawn.slice(0, 1).some((row) => placedRowsIn(row).length > 0),
    };
  });
}
