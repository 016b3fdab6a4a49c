// Charts and tables. Text only ever enters the page as text.

/** @param {string} id @returns {any} */
function byId(id) {
  return document.getElementById(id);
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function element(tag, attributes = {}, ...children) {
  const drawn = ["svg", "path", "line", "circle", "rect", "text"].includes(tag);
  const made = drawn
    ? document.createElementNS(byId("frame").namespaceURI, tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** The first row and the first column are headers. @param {string} id @param {(Node | string)[][]} rows */
function showTable(id, rows) {
  const lines = rows.map((row, i) =>
    element(
      "tr",
      {},
      ...row.map((cell, k) =>
        i && k ? element("td", {}, cell) : element("th", { scope: i ? "row" : "col" }, cell),
      ),
    ),
  );
  byId(id).replaceChildren(...(rows.length ? [element("table", {}, ...lines)] : []));
}

/** @param {number} low @param {number} high */
function roundTicks(low, high) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = unit * ([1, 2, 5].find((k) => (high - low) / (k * unit) <= 6) ?? 10);
  return listOf(8, (i) => (Math.ceil(low / step) + i) * step).filter((tick) => tick <= high);
}

/**
 * @typedef {object} Chart
 * @property {{x: number, prediction: number, lower: number, upper: number, far: boolean}[]} points
 * @property {{x: number, y: number, kind: string}[]} marks
 * @property {string} label
 * @property {number} specified
 * @property {boolean} [logarithmic]
 * @property {string[]} [levels] The names at 0, 1 and so on, for a category.
 */

/** @param {string} id @param {Chart} chart */
function showChart(id, { points, marks, label, specified, logarithmic, levels }) {
  const known = points.filter((p) => Number.isFinite(p.upper));
  if (known.length < 2)
    return byId(id).replaceChildren(element("p", { class: "note" }, "There is no curve to draw."));
  const [width, height, left, bottom] = [400, 250, 52, 42];
  const ys = [...known.flatMap((p) => [p.lower, p.upper]), ...marks.map((m) => m.y)];
  const [low, high] = [Math.min(...ys, DATA.strength ? 0 : Infinity), Math.max(...ys)];
  const [from, to] = levels
    ? [-0.5, levels.length - 0.5]
    : [points[0].x, points[points.length - 1].x];
  const scale = logarithmic ? Math.log : Number;
  const X = (/** @type {number} */ x) =>
    left + ((width - left - 16) * (scale(x) - scale(from))) / (scale(to) - scale(from));
  const Y = (/** @type {number} */ y) =>
    height - bottom - ((height - bottom - 10) * (y - low)) / (high - low || 1);
  const across = (/** @type {number} */ y, /** @type {string} */ kind) =>
    element("line", { class: kind, x1: left, x2: X(to), y1: Y(y), y2: Y(y) });
  const parts = roundTicks(low, high).flatMap((y) => [
    across(y, "grid"),
    element("text", { class: "end", x: left - 5, y: Y(y) + 4 }, plain(y)),
  ]);
  const usual = [0.01, 0.1, 0.3, 1, 3, 7, 14, 28, 90, 365, 1000, 3650, 1e4].filter(
    (x) => x >= from && x <= to,
  );
  const ticks = levels ? levels.map((_, k) => k) : logarithmic ? usual : roundTicks(from, to);
  const every = Math.ceil(ticks.length / 9);
  const room = Math.floor((48 * every) / ticks.length);
  for (const x of ticks.filter((_, k) => k % every === 0)) {
    const name = levels?.[x] ?? plain(x);
    parts.push(
      element(
        "text",
        { x: X(x), y: height - bottom + 16 },
        levels && name.length > room ? `${name.slice(0, room - 1)}…` : name,
      ),
    );
  }
  const path = (/** @type {string} */ kind, /** @type {number[][]} */ corners) =>
    parts.push(
      element("path", {
        class: kind,
        d: `M${corners.map(([x, y]) => `${X(x)},${Y(y)}`).join("L")}`,
      }),
    );
  if (levels) {
    for (const p of known) {
      path("band", [
        [p.x - 0.15, p.lower],
        [p.x - 0.15, p.upper],
        [p.x + 0.15, p.upper],
        [p.x + 0.15, p.lower],
      ]);
      path(p.far ? "curve far" : "curve", [
        [p.x - 0.15, p.prediction],
        [p.x + 0.15, p.prediction],
      ]);
    }
  } else {
    path("band", [
      ...known.map((p) => [p.x, p.upper]),
      ...known.map((p) => [p.x, p.lower]).reverse(),
    ]);
    path(
      "curve far",
      known.map((p) => [p.x, p.prediction]),
    );
    known.slice(1).forEach(
      (p, k) =>
        p.far ||
        known[k].far ||
        path(
          "curve",
          [known[k], p].map((q) => [q.x, q.prediction]),
        ),
    );
  }
  if (specified >= low && specified <= high) parts.push(across(specified, "specified"));
  for (const { x, y, kind } of marks.filter((m) => m.x >= from && m.x <= to)) {
    parts.push(element("circle", { class: kind, cx: X(x), cy: Y(y), r: 5 }));
  }
  parts.push(
    element(
      "text",
      { x: (left + width) / 2, y: height - 6 },
      label.length > 52 ? `${label.slice(0, 51)}…` : label,
    ),
  );
  parts.push(
    element("text", { transform: `translate(11 ${(height - bottom) / 2}) rotate(-90)` }, DATA.unit),
  );
  const about = `From ${amount(known[0].prediction)} to ${amount(known[known.length - 1].prediction)}, against ${label}`;
  byId(id).replaceChildren(
    element(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": about },
      ...parts,
    ),
  );
}

/** @param {string} id @param {Blend} blend @param {number[]} x @param {Asked} asked @param {number} j */
function showCurve(id, blend, x, asked, j) {
  const [item, isAge] = [DATA.inputs[j], j === columnOf("age")];
  // Early results speak for this batch, not for another mix.
  const own = { ...asked, early: isAge ? asked.early : [] };
  const ends = [
    DATA.domain.low[j],
    DATA.domain.high[j],
    x[j],
    ...own.early.map((e) => e.age),
  ].filter(Number.isFinite);
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const logarithmic = isAge && low > 0 && high >= 10 * low;
  const even = listOf(DATA.steps + 1, (k) =>
    logarithmic ? low * (high / low) ** (k / DATA.steps) : low + ((high - low) * k) / DATA.steps,
  );
  /** @type {number[]} */
  const values = item.levels
    ? item.levels.map((/** @type {any} */ level) => level.code)
    : [...new Set([...even.slice(1, -1), ...ends])].sort((a, b) => a - b);
  const cases = values.map((value) => x.map((v, k) => (k === j ? value : v)));
  const found = isAge
    ? forecasts(blend, x, values, own).found
    : cases.map((other) => answerOf(blend, other, own));
  const points = found.map((answer, k) => ({
    ...answer,
    x: item.levels ? k : values[k],
    far: farIn(locate(cases[k], own).x) >= 0 || isOutside(j, values[k]),
  }));
  const marks = points
    .filter((_, k) => values[k] === x[j])
    .map((p) => ({ x: p.x, y: p.prediction, kind: "case" }));
  marks.push(...own.early.map((e) => ({ x: e.age, y: e.value, kind: "early" })));
  const levels = item.levels?.map((/** @type {any} */ level) => level.name);
  showChart(id, {
    points,
    marks,
    label: item.label,
    specified: asked.specified,
    logarithmic,
    levels,
  });
}

/** @param {number} j @param {number} value */
function shown(j, value) {
  return (
    DATA.inputs[j].levels?.find((/** @type {any} */ level) => level.code === value)?.name ??
    plain(value)
  );
}

/** @param {number[]} x @param {Float64Array[]} positions Those of the tested mixes. */
function showNearest(x, positions) {
  const [own, { mixes, results }] = [located(x), DATA.tested];
  const squares = positions.map((other) => squaredDistance(own, other));
  const nearest = listOf(mixes.length, Number)
    .sort((a, b) => squares[a] - squares[b])
    .slice(0, 3);
  const rows = Array.from(DATA.domain.mix, (j) => [
    DATA.inputs[j].label,
    shown(j, x[j]),
    ...nearest.map((m) => shown(j, mixes[m][j])),
  ]);
  const heading = ["", "This mix", ...["Nearest", "Second", "Third"].slice(0, nearest.length)];
  showTable("nearest", [
    heading,
    [DATA.tested.heading, "", ...nearest.map((m) => results[m])],
    ...rows,
  ]);
}
