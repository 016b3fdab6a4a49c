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

/** With either decimal mark. NaN is a blank. @param {string} text */
function readNumber(text) {
  const typed = folded(text)
    .replace("−", "-")
    .replace(/(\d)[ '’](?=\d{3}\b)/g, "$1");
  if (DATA.words.blanks.includes(typed)) return NaN;
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(typed)) {
    throw new Entry(`Write ${typed.replace(",", "")} or ${Number(typed.replace(",", "."))}`);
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
  const bare = item.units.find((/** @type {string} */ unit) => folded(text).endsWith(folded(unit)));
  const value = readNumber(
    bare && /\d/.test(text) ? folded(text).slice(0, -folded(bare).length) : text,
  );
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

/** Rows of cells, parted by tabs, or else by semicolons or commas. @param {string} text */
function readRows(text) {
  const separator = ["\t", ";", ","].find((mark) => text.includes(mark)) ?? "\t";
  const cell = new RegExp(`("(?:[^"]|"")*"|[^${separator}\\n]*)(${separator}|\\n)`, "gy");
  const rows = [/** @type {string[]} */ ([])];
  for (const [, content, end] of `${text.replace(/\r\n?/g, "\n")}\n`.matchAll(cell)) {
    rows[rows.length - 1].push(
      /^".*"$/s.test(content) ? content.slice(1, -1).replaceAll('""', '"') : content,
    );
    if (end === "\n") rows.push([]);
  }
  return rows.filter((row) => row.some((own) => own.trim()));
}

/** Each input's place in the pasted rows, and whether the first of those has headers. @param {string[]} first */
function readHeaders(first) {
  const keys = first.map(folded);
  /** @type {number[]} */
  const places = DATA.inputs.map((/** @type {any} */ item) =>
    keys.findIndex((key) => item.headers.map(folded).includes(key)),
  );
  if (places.every((place) => place < 0)) {
    if (first.length === places.length) return { places: places.map((_, j) => j), headed: false };
    throw new Entry(
      `Paste the headers too, or just the ${places.length} inputs in the form's order.`,
    );
  }
  const missing = DATA.inputs.filter(
    (/** @type {any} */ item, /** @type {number} */ j) => places[j] < 0 && item.fallback === null,
  );
  if (missing.length)
    throw new Entry(
      `There is no column ${listed(missing.map((/** @type {any} */ item) => item.column))}.`,
    );
  return { places, headed: true };
}

/** For the clipboard: a spreadsheet must not take it for a formula. @param {string} text */
function asCell(text) {
  const safe = /^\s*([=@]|[+-](?![\d.,]*\s*$))/.test(text) ? `'${text}` : text;
  return safe
    .replace(/[\t\n]/g, " ")
    .replace(/^"(.*)/, (whole) => `"${whole.replaceAll('"', '""')}"`);
}
