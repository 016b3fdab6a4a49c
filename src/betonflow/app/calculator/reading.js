// From what is typed or pasted to a case. A faulty entry throws an Entry that says why.

class Entry extends Error {}

/** @param {string} text */
function folded(text) {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_]+/g, " ")
    .trim();
}

/**
 * Reads a number with either decimal mark, and perhaps one of `units`. NaN is a blank.
 * 1,040 is read in whichever of its two ways lies in the `usual` range.
 * @param {string} text @param {string[]} units @param {number[]} usual
 */
function readNumber(text, units = [], usual = []) {
  const unit = units.map(folded).find((own) => own && folded(text).endsWith(own));
  const typed = folded(unit && /\d/.test(text) ? folded(text).slice(0, -unit.length) : text)
    .replace("−", "-")
    .replace(/(\d)[ '’](?=\d{3}\b)/g, "$1");
  if (DATA.words.blanks.includes(typed)) return NaN;
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(typed)) {
    const readings = [typed.replace(",", ""), typed.replace(",", ".")].map(Number);
    const likely = readings.filter((value) => value >= usual[0] && value <= usual[1]);
    if (likely.length === 1) return likely[0];
    throw new Entry(`Write ${readings[0]} or ${readings[1]}`);
  }
  const value = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/.test(typed)
    ? Number(typed.replace(",", "."))
    : NaN;
  if (!(Math.abs(value) < 1e15)) throw new Entry("Not a number");
  return value;
}

/** @param {any} item @param {string} text */
function readInput(item, text) {
  if (item.levels) {
    const [levels, key] = [item.levels, folded(text)];
    const level =
      levels.find((/** @type {any} */ l) => folded(l.name) === key) ??
      levels.find((/** @type {any} */ l) => String(l.code) === key);
    if (!level && !DATA.words.blanks.includes(key)) throw new Entry("Not among its categories");
    return level?.code ?? item.blankCode ?? NaN;
  }
  const j = DATA.inputs.indexOf(item);
  const value = readNumber(text, item.units, [DATA.domain.low[j] / 3, 3 * DATA.domain.high[j]]);
  if (value < 0 && !item.signed) throw new Entry("Cannot be negative");
  return value;
}

/** A blank amount is none, unless that would leave no water or binder. @param {string[]} texts */
function readCase(texts) {
  const given = texts.map((text, j) => {
    try {
      return readInput(DATA.inputs[j], text);
    } catch (error) {
      throw error instanceof Entry
        ? new Entry(`${DATA.inputs[j].name}: ${error.message.toLowerCase()}.`)
        : error;
    }
  });
  const zeroed = given.map(
    (v, j) =>
      Number.isNaN(v) &&
      DATA.inputs[j].blankIsZero &&
      !DATA.words.unknown.includes(folded(texts[j])),
  );
  const x = given.map((v, j) => (zeroed[j] ? 0 : v));
  const [w, water, binder] = [columnOf("water"), totalOf(x, ["water"]), totalOf(x, DATA.binders)];
  if (x[w] === 0 && totalOf(x, ["water_binder_ratio"]) > 0) zeroed[w] = true;
  const main = columnOf("cement") >= 0 ? ["cement"] : w >= 0 ? DATA.binders : [];
  const lacking = binder === 0 || water > DATA.volume.wettest * binder;
  return x.map((v, j) => {
    const { role, fallback } = DATA.inputs[j];
    const impossible =
      zeroed[j] && (role === "water" ? water === 0 : lacking && main.includes(role));
    return impossible || Number.isNaN(v) ? (fallback ?? NaN) : v;
  });
}

/** Splits rows into cells, at tabs or else at semicolons or commas. Empty rows are kept. @param {string} text */
function readRows(text) {
  const separator = ["\t", ";", ","].find((mark) => text.includes(mark)) ?? "\t";
  const cell = new RegExp(`("(?:[^"]|"")*"|[^${separator}\\n]*)(${separator}|\\n)`, "gy");
  const rows = [/** @type {string[]} */ ([])];
  for (const [, content, end] of `${text.replace(/\r\n?/g, "\n").replace(/\n$/, "")}\n`.matchAll(
    cell,
  )) {
    rows[rows.length - 1].push(
      /^".*"$/s.test(content) ? content.slice(1, -1).replaceAll('""', '"') : content,
    );
    if (end === "\n") rows.push([]);
  }
  return rows.slice(0, -1);
}

/** @param {string[]} row */
function isEmpty(row) {
  return !row.some((cell) => cell.trim());
}

/** Whether most of a row's cells are neither numbers nor categories. @param {string[]} row */
function holdsHeaders(row) {
  const levels = DATA.inputs.flatMap((/** @type {any} */ item) => item.levels ?? []);
  const values = [...levels.map((/** @type {any} */ l) => folded(l.name)), ...DATA.words.blanks];
  const cells = row.map(folded).filter(Boolean);
  const units = DATA.inputs.flatMap((/** @type {any} */ item) => item.units).map(folded);
  const isNumber = (/** @type {string} */ cell) => {
    const rest = cell.match(/^[-−+]?[.,]?\d[\d.,'’ ]*(?:e[-+]?\d+)?(.*)/)?.[1];
    return rest === "" || units.includes(rest);
  };
  const words = cells.filter((cell) => !isNumber(cell) && !values.includes(cell));
  return words.length > cells.length / 2;
}

/**
 * The position of the one header that names an input, with or without its unit; or else −1.
 * @param {any} item @param {string[]} headers
 */
function columnNamed(item, headers) {
  const plainly = (/** @type {string} */ text) => folded(text).replace(/[^\p{L}\p{N}%]+/gu, "");
  const known = item.names.flatMap((/** @type {string} */ name) =>
    ["", ...item.units].map((unit) => plainly(name + unit)),
  );
  const exact = headers.findIndex((header) => header.trim() === item.column);
  const found = headers.flatMap((header, j) =>
    plainly(header) && known.includes(plainly(header)) ? [j] : [],
  );
  return exact >= 0 ? exact : found.length === 1 ? found[0] : -1;
}

/** For the clipboard: a spreadsheet must not take it for a formula. @param {string} text */
function asCell(text) {
  const safe = /^\s*([=@]|[+-](?![\d.,]*\s*$))/.test(text) ? `'${text}` : text;
  return safe
    .replace(/[\t\n]/g, " ")
    .replace(/^"(.*)/, (whole) => `"${whole.replaceAll('"', '""')}"`);
}
