// The form of the mix: its example values, its known mixes, and the early results that belong to it.

class Form {
  constructor() {
    this.fields = controls("#mix .field [id^=x]");
    this.results = controls("#early-1, #early-2");
    this.early = [...this.results, ...controls("#early-age-1, #early-age-2")];
    this.examples = this.fields.map((box) => box.value);
    /** The fields that the user has set, as against those that still show an example. @type {Set<string>} */
    this.touched = new Set();
    /** The early results and their ages, for each mix that has some. @type {Map<string, string[]>} */
    this.earlyOfMix = new Map();
    this.last = { mix: "", early: "" };
    this.hasLeftResults = false;
  }

  get texts() {
    return this.fields.map((box) => box.value);
  }

  reset() {
    this.fields.forEach((box, j) => (box.value = this.examples[j]));
    for (const box of this.results) box.value = "";
    this.touched.clear();
    this.earlyOfMix.clear();
    this.last = { mix: "", early: "" };
    this.hasLeftResults = false;
  }

  /** Fills in the recipe of a known mix. The age stays as it is. @param {number} mix */
  fill(mix) {
    DATA.recipes[mix]?.forEach((/** @type {string | null} */ text, /** @type {number} */ j) => {
      if (text === null) return;
      this.fields[j].value = text;
      this.touched.add(this.fields[j].id);
    });
  }

  /** An early result is of one batch. It goes when the mix is changed, and returns with that mix. */
  followMix() {
    const values = this.texts.map((text, j) => {
      try {
        return DATA.domain.mix.includes(j) ? readInput(DATA.inputs[j], text) : 0;
      } catch {
        return text;
      }
    });
    const mix = JSON.stringify([...values, byId("source")?.value]);
    const texts = () => this.early.map((box) => box.value);
    const hasResults = () => this.results.some((box) => box.value);
    if (mix !== this.last.mix && String(texts()) === this.last.early) {
      this.hasLeftResults ||= hasResults();
      for (const box of this.results) box.value = "";
      this.earlyOfMix.get(mix)?.forEach((text, k) => (this.early[k].value = text));
    }
    this.last = { mix, early: String(texts()) };
    if (hasResults()) this.earlyOfMix.set(mix, texts());
    else this.earlyOfMix.delete(mix);
    this.hasLeftResults &&= !hasResults();
  }

  showHints() {
    this.fields.forEach((box, j) => {
      const [item, hint] = [DATA.inputs[j], byId(`hint-${j}`)];
      try {
        const outside = !item.levels && isOutside(j, readInput(item, box.value));
        [hint.textContent, hint.className] = [item.hint, outside ? "hint outside" : "hint"];
      } catch (error) {
        [hint.textContent, hint.className] = [/** @type {Entry} */ (error).message, "hint fault"];
      }
      box.setAttribute("aria-invalid", String(hint.classList.contains("fault")));
      box.classList.toggle("example", !this.touched.has(box.id));
    });
  }

  /** Says what the answer rests on that the user may not have in mind. */
  get reminder() {
    const names = this.fields.flatMap((box, j) =>
      this.touched.has(box.id) || j === columnOf("age") || ["", "0"].includes(box.value)
        ? []
        : [DATA.inputs[j].name],
    );
    const examples = this.touched.size
      ? `Still example values: ${listed(names)}.`
      : "This is an example. Type your own mix.";
    const left = "The early result was of another mix, and is not used.";
    return [this.hasLeftResults && left, names.length && examples].filter(Boolean).join(" ");
  }
}
