// Rows pasted from a spreadsheet, and their answers copied back.

const MOST_PASTED = 2000;

class Pasted {
  /** @param {Blend} blend */
  constructor(blend) {
    this.blend = blend;
    this.copy = "";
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
    byId("paste-status").textContent = warning;
    byId("copy").disabled = !table.length;
    this.copy = table.map((row) => row.map(asCell).join("\t")).join("\n");
    showTable("pasted", table);
  }

  /** @param {string[][]} rows */
  answerRows(rows) {
    const [{ places, headed }, asked] = [readHeaders(rows[0]), readQuestions()];
    const headers = headed ? rows[0] : DATA.inputs.map((/** @type {any} */ item) => item.column);
    const named = headers.findIndex(
      (/** @type {string} */ header) => folded(header) === folded(DATA.sources.header),
    );
    const body = rows.slice(Number(headed));
    const mark = body.some((row) => places.some((j) => /^-?\d*,\d+$/.test(row[j] ?? "")))
      ? ","
      : ".";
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
        return answerOf(this.blend, readCase(places.map((j) => row[j] ?? "")), own);
      });
      const numbers = added.map((name) => plain(found[name]).replace(".", mark));
      return [
        ...listOf(headers.length, (j) => row[j] ?? ""),
        ...numbers,
        found.warning,
        ...DATA.mark,
      ];
    });
    return [[...headers, ...added, "warning", ...DATA.mark.map(() => "data")], ...lines];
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
