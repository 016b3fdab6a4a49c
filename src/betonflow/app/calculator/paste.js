// Rows pasted from a spreadsheet, and their answers copied back.

const MOST_PASTED = 2000;

class Pasted {
  /** @param {Blend} blend */
  constructor(blend) {
    this.blend = blend;
    this.copy = "";
    this.remark = "";
    byId("rows").addEventListener("input", () => this.show());
    byId("copy").addEventListener("click", () => this.copyAnswers());
  }

  show() {
    const rows = readRows(byId("rows").value);
    /** @type {string[][]} */
    let table = [];
    const { warning } = orFault(() => {
      if (rows.length > MOST_PASTED)
        throw new Entry(`Paste up to ${MOST_PASTED} rows; betonflow predict takes more.`);
      if (rows.length) table = this.answerRows(rows);
      return { prediction: 0, lower: 0, upper: 0, chance_below: 0, warning: "" };
    });
    byId("paste-status").textContent = table.length ? this.remark : warning;
    byId("copy").disabled = !table.length;
    this.copy = table.map((row) => row.map(asCell).join("\t")).join("\n");
    showTable("pasted", table);
    const first = byId("pasted").querySelector(`th:nth-child(${(rows[0]?.length ?? 0) + 1})`);
    byId("pasted").scrollLeft = (first?.offsetLeft ?? 0) - byId("pasted").clientWidth / 3;
  }

  /** @param {string[][]} rows */
  answerRows(rows) {
    const [{ places, headed }, asked] = [readHeaders(rows[0]), readQuestions()];
    const headers = headed ? rows[0] : DATA.inputs.map((/** @type {any} */ item) => item.column);
    const named = headers.findIndex(
      (/** @type {string} */ header) => folded(header) === folded(DATA.sources.header),
    );
    const body = rows.slice(Number(headed));
    // As in a file, the other cells tell whether 1,040 or 1.040 has a thousands mark.
    const shows = (/** @type {string} */ sign) => {
      const sure = new RegExp(`^-?(\\d*[${sign}](\\d{1,2}|\\d{4,})|0[${sign}]\\d+)$`);
      return body.some((row) => places.some((j) => sure.test(row[j] ?? "")));
    };
    const [commas, points] = [shows(","), shows(".")];
    const [mark, other] = commas && !points ? [",", "."] : [".", ","];
    const grouped = new RegExp(`^[1-9]\\d{0,2}([${other}]\\d{3})+([${mark}]\\d+)?$`);
    const settled = (/** @type {string} */ cell = "") => {
      if (commas === points || !/^-?[\d.,]+$/.test(cell)) return cell;
      return (grouped.test(cell) ? cell.replaceAll(other, "") : cell).replace(",", ".");
    };
    const unused = headers.filter(
      (/** @type {string} */ _, /** @type {number} */ j) => !places.includes(j) && j !== named,
    );
    this.remark = [
      unused.length ? `Not used: ${listed(unused)}.` : "",
      "Early results are not applied to pasted rows.".repeat(Number(columnOf("age") >= 0)),
    ].join(" ");
    const added = [
      "prediction",
      "lower",
      "upper",
      ...(Number.isNaN(asked.specified) ? [] : ["chance_below"]),
    ];
    const lines = body.map((row) => {
      const known = DATA.sources.names.findIndex((/** @type {string[]} */ names) =>
        names.map(folded).includes(folded(row[named] ?? "")),
      );
      /** @type {Record<string, any>} */
      const found = orFault(() => {
        if (row.length > headers.length)
          throw new Entry("This row has more cells than there are headers.");
        const own = { ...asked, early: [], source: known < 0 ? DATA.source : known };
        return answerOf(
          this.blend,
          readCase(
            places.map((j, k) => (DATA.inputs[k].levels ? (row[j] ?? "") : settled(row[j]))),
          ),
          own,
        );
      });
      const numbers = added.map((name) => plain(found[name]).replace(".", mark));
      return [
        ...listOf(headers.length, (j) => row[j] ?? ""),
        ...numbers,
        found.warning,
        ...DATA.mark,
      ];
    });
    const given = headers.map((/** @type {string} */ name) =>
      [...added, "warning"].includes(name) ? `${name}_given` : name,
    );
    return [[...given, ...added, "warning", ...DATA.mark.map(() => "data")], ...lines];
  }

  async copyAnswers() {
    try {
      await navigator.clipboard.writeText(this.copy);
      byId("paste-status").textContent = "Copied. Paste them into your spreadsheet.";
    } catch {
      getSelection()?.selectAllChildren(byId("pasted"));
      byId("paste-status").textContent = "The answers are selected. Copy them with Ctrl+C.";
    }
  }
}
