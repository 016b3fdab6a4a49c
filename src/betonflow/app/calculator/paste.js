// Rows pasted from a spreadsheet, and their answers copied back: one row for each that was pasted.

const [MOST_PASTED, MOST_SHOWN, MOST_REASONS] = [2000, 100, 20];
// Rows are answered for this long at a time, so that the page stays responsive.
const SLICE_MS = 30;
const [NOT_CHOSEN, ABSENT] = [-1, -2];

class Pasted {
  /** @param {Blend} blend */
  constructor(blend) {
    this.blend = blend;
    /** @type {string[][]} */
    this.rows = [];
    // The position of the row of headers, or −1.
    this.header = -1;
    this.layout = "";
    this.copy = "";
    this.timer = 0;
    byId("rows").addEventListener("input", () => this.read());
    byId("copy").addEventListener("click", () => this.copyAnswers());
  }

  get width() {
    return this.rows.reduce((most, row) => Math.max(most, row.length), 0);
  }

  read() {
    this.rows = byId("rows").value.trim() ? readRows(byId("rows").value) : [];
    const first = this.rows.findIndex(
      (row) => row.filter((cell) => cell.trim()).length > this.width / 2,
    );
    this.header = first >= 0 && holdsHeaders(this.rows[first]) ? first : -1;
    // The user's choice of columns stands for as long as the headers do.
    const layout = JSON.stringify([this.width, this.rows[this.header]]);
    const chosen =
      layout === this.layout ? controls("#columns select").map((list) => list.value) : [];
    this.offerColumns(this.rows[first] ?? [], chosen);
    this.layout = layout;
    this.answer();
  }

  /** Shows a list of the columns for each input. @param {string[]} first @param {string[]} chosen */
  offerColumns(first, chosen) {
    const named = DATA.inputs.map((/** @type {any} */ item) => columnNamed(item, first));
    // An input can be taken as absent only if no unknown header might be its column.
    const isAllKnown = first.every(
      (name, j) => !name.trim() || named.includes(j) || j === this.sourceColumn,
    );
    const names = listOf(this.width, (j) =>
      this.header < 0 ? `Column ${j + 1}: ${first[j] ?? ""}` : first[j] || `Column ${j + 1}`,
    );
    const lists = DATA.inputs.map((/** @type {any} */ item, /** @type {number} */ k) => {
      const list = /** @type {HTMLSelectElement} */ (
        element(
          "select",
          { id: `column-${k}` },
          ...names.map((name, j) => element("option", { value: j }, name)),
        )
      );
      list.prepend(element("option", { value: NOT_CHOSEN }, "(choose)"));
      const absent =
        item.fallback === null
          ? item.blankIsZero
            ? "none of it"
            : "not known"
          : plain(item.fallback);
      list.append(element("option", { value: ABSENT }, `(no column: ${absent})`));
      const inOrder = this.width === DATA.inputs.length ? k : NOT_CHOSEN;
      const found = this.header < 0 ? inOrder : named[k];
      const isAbsent = found < 0 && item.fallback !== null && isAllKnown;
      list.value = chosen[k] ?? String(isAbsent ? ABSENT : found);
      list.addEventListener("input", () => this.answer());
      return element(
        "div",
        {},
        element("label", { for: list.id }, `Column of ${item.label}`),
        list,
      );
    });
    byId("columns").replaceChildren(...(this.rows.length ? lists : []));
  }

  /** Starts to answer the rows, and takes away any earlier answers at once. */
  answer() {
    clearTimeout(this.timer);
    this.show([], [], []);
    byId("paste-status").textContent = "";
    if (!this.rows.length) return;
    try {
      const [places, asked] = [this.places(), readLevelAndSpecified()];
      const added = [
        "prediction",
        "lower",
        "upper",
        ...(Number.isNaN(asked.specified) ? [] : ["specified", "chance_below"]),
      ];
      const answerRow = this.answerer(places, asked, added);
      /** @type {string[][]} */
      const answers = [];
      const work = () => {
        const until = performance.now() + SLICE_MS;
        while (answers.length < this.rows.length && performance.now() < until)
          answers.push(answerRow(answers.length));
        if (answers.length < this.rows.length) {
          byId("paste-status").textContent =
            `Working: ${answers.length} of ${this.rows.length} rows.`;
          this.timer = setTimeout(work, 0);
        } else {
          this.show(answers, added, this.unused(places));
          byId("paste-status").textContent = this.remark(places);
        }
      };
      work();
    } catch (error) {
      if (!(error instanceof Entry)) throw error;
      byId("paste-status").textContent = error.message;
    }
  }

  /** The column that is chosen for each input. */
  places() {
    if (this.rows.length - this.header - 1 > MOST_PASTED)
      throw new Entry(`Paste up to ${MOST_PASTED} rows; betonflow predict takes more.`);
    const places = listOf(DATA.inputs.length, (k) => Number(byId(`column-${k}`).value));
    const names = (/** @type {(j: number, k: number) => boolean} */ test) =>
      places.flatMap((j, k) => (test(j, k) ? [DATA.inputs[k].name] : []));
    const [missing, shared] = [
      names((j) => j === NOT_CHOSEN),
      names((j) => j >= 0 && places.indexOf(j) !== places.lastIndexOf(j)),
    ];
    if (missing.length) throw new Entry(`Choose the column of ${listed(missing)}.`);
    if (shared.length) throw new Entry(`One column is chosen for ${listed(shared)}.`);
    this.checkFurtherHeaders(places);
    return places;
  }

  /** A row of units, or a second row of headers, must agree with the columns. @param {number[]} places */
  checkFurtherHeaders(places) {
    this.rows.forEach((row, i) => {
      const cells = places.map((j) => row[j] ?? "");
      if (i <= this.header || !holdsHeaders(cells)) return;
      const k = cells.findIndex((cell, k) => {
        const { units } = DATA.inputs[k];
        const fitting = [
          "",
          this.rows[this.header]?.[places[k]] ?? "",
          ...units,
          units[0]?.split("/")[0] ?? "",
        ];
        return !fitting.map(folded).includes(folded(cell.replace(/^\s*[[(](.*)[\])]\s*$/, "$1")));
      });
      if (k >= 0)
        throw new Entry(
          `Row ${i + 1} has “${cells[k]}” in the column of ${DATA.inputs[k].label}. Paste one table at a time, in the model's units.`,
        );
    });
  }

  /** The headers of the columns that nothing is read from, and else "". @param {number[]} places */
  unused(places) {
    return (this.rows[this.header] ?? []).map((name, j) =>
      places.includes(j) || j === this.sourceColumn ? "" : name,
    );
  }

  /** @param {number[]} places */
  remark(places) {
    const unused = this.unused(places).filter(Boolean);
    return [
      this.header < 0 && "There are no headers, so check the columns above.",
      unused.length && `Not used: ${listed(unused)}.`,
      columnOf("age") >= 0 && "Early results are not applied to pasted rows.",
      this.rows.length > MOST_SHOWN &&
        `The first ${MOST_SHOWN} rows are shown, and all are copied.`,
    ]
      .filter(Boolean)
      .join(" ");
  }

  get sourceColumn() {
    return (this.rows[this.header] ?? []).map(folded).indexOf(folded(DATA.sources.header));
  }

  /**
   * Returns a function that gives a row's added cells: the numbers, and then the warning.
   * @param {number[]} places @param {{level: number, specified: number}} asked @param {string[]} added
   */
  answerer(places, asked, added) {
    const { mark, settled } = decimalMarkOf(this.rows.slice(this.header + 1), places);
    const sourceColumn = this.sourceColumn;
    return (/** @type {number} */ i) => {
      const row = this.rows[i];
      if (i === this.header) return [...added, "warning"];
      if (i < this.header || isEmpty(row)) return listOf(added.length + 1, () => "");
      const known = DATA.sources.names.findIndex((/** @type {string[]} */ names) =>
        names.map(folded).includes(folded(row[sourceColumn] ?? "")),
      );
      /** @type {Record<string, any>} */
      const found = orFault(() => {
        if (this.header >= 0 && !isEmpty(row.slice(this.rows[this.header].length))) {
          throw new Entry("This row has more cells than there are headers.");
        }
        const texts = places.map((j, k) =>
          DATA.inputs[k].levels ? (row[j] ?? "") : settled(row[j]),
        );
        return answerOf(this.blend, readCase(texts), {
          ...asked,
          early: [],
          source: known < 0 ? DATA.source : known,
        });
      });
      found.specified = Number.isNaN(found.prediction) ? NaN : asked.specified;
      return [...added.map((name) => plain(found[name]).replace(".", mark)), found.warning];
    };
  }

  /** @param {string[][]} answers @param {string[]} added @param {string[]} unused */
  show(answers, added, unused) {
    const { width } = this;
    const given = (/** @type {number} */ i) =>
      listOf(width, (j) => this.rows[i][j] ?? "").map((cell) =>
        i === this.header && [...added, "warning"].includes(cell) ? `${cell}_given` : cell,
      );
    const marks = (/** @type {number} */ i) =>
      DATA.mark.map((/** @type {string} */ mark) =>
        i === this.header ? "data" : isEmpty(answers[i]) ? "" : mark,
      );
    // The copy leaves the page's remarks behind, so each row names the numbers that were not used.
    const copied = (/** @type {string[]} */ own, /** @type {number} */ i) => {
      const names = unused.filter(
        (name, j) => name && /^\s*[\d.,]*[1-9]/.test(this.rows[i][j] ?? ""),
      );
      if (i <= this.header || !names.length) return own;
      return [...own.slice(0, -1), `${own.at(-1)} Not used: ${listed(names)}.`.trim()];
    };
    this.copy = answers
      .map((own, i) => [...given(i), ...copied(own, i), ...marks(i)].map(asCell).join("\t"))
      .join("\n");
    byId("copy").disabled = !answers.length;

    // On the page the answers come first, and the warnings go below, where a phone shows them.
    const body = listOf(answers.length, Number).filter((i) => i > this.header);
    const headers = this.header < 0 ? listOf(width, (j) => `Column ${j + 1}`) : given(this.header);
    const lines = body
      .slice(0, MOST_SHOWN)
      .map((i) => [String(i + 1), ...answers[i].slice(0, -1), ...given(i)]);
    showTable("pasted", answers.length ? [["Row", ...added, ...headers], ...lines] : []);
    const flagged = body.filter((i) => answers[i][added.length]);
    const refusedFirst = [
      ...flagged.filter((i) => !answers[i][0]),
      ...flagged.filter((i) => answers[i][0]),
    ];
    const reasons = refusedFirst
      .slice(0, MOST_REASONS)
      .map((i) => `Row ${i + 1}. ${answers[i][added.length]}`);
    if (flagged.length > MOST_REASONS)
      reasons.push(
        `${flagged.length - MOST_REASONS} more rows have a warning, which is copied with them.`,
      );
    byId("paste-warnings").replaceChildren(
      ...reasons.map((text) => element("p", { class: "caution" }, text)),
    );
  }

  async copyAnswers() {
    try {
      await navigator.clipboard.writeText(this.copy);
      byId("paste-status").textContent = "Copied. Paste them into your spreadsheet.";
    } catch {
      const box = /** @type {HTMLTextAreaElement} */ (
        element("textarea", { readonly: "", "aria-label": "The answers" }, this.copy)
      );
      byId("pasted").replaceChildren(box);
      box.select();
      byId("paste-status").textContent = "The answers are selected. Copy them with Ctrl+C.";
    }
  }
}

/**
 * The decimal mark that the cells show or, if they show none, that of the browser's language.
 * `settled` rewrites a cell such as 1.040 as the other cells say that it is meant.
 * @param {string[][]} rows @param {number[]} places
 */
function decimalMarkOf(rows, places) {
  const shows = (/** @type {string} */ sign) => {
    const sure = new RegExp(`^-?(\\d*[${sign}](\\d{1,2}|\\d{4,})|0[${sign}]\\d+)$`);
    return rows.some((row) => places.some((j) => sure.test(row[j] ?? "")));
  };
  const [commas, points] = [shows(","), shows(".")];
  const isComma =
    commas || points ? !points : (0.5).toLocaleString(navigator.language).includes(",");
  const [mark, other] = isComma ? [",", "."] : [".", ","];
  const grouped = new RegExp(`^[1-9]\\d{0,2}([${other}]\\d{3})+([${mark}]\\d+)?$`);
  const settled = (/** @type {string} */ cell = "") => {
    if (commas === points || !/^-?[\d.,]+$/.test(cell)) return cell;
    return (grouped.test(cell) ? cell.replaceAll(other, "") : cell).replace(",", ".");
  };
  return { mark, settled };
}
