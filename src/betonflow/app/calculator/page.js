// The page: reading its controls, and keeping the answer, the pins and the address up to date.

class Calculator {
  /** @param {Blend} blend */
  constructor(blend) {
    this.blend = blend;
    this.form = new Form();
    this.address = new Address();
    this.pasted = new Pasted(blend);
    this.kept = controls("main input, main select:not(#code)");
    this.defaults = this.kept.map((box) => box.value);
    /** @type {Float64Array[]} */
    this.positions = DATA.tested.mixes.map(located);
    /** @type {Pin[]} */
    this.pins = [];
    this.timer = 0;
    for (const box of this.kept) {
      box.addEventListener("input", () => {
        if (this.form.fields.includes(box)) this.form.touched.add(box.id);
        if (["level", "specified"].includes(box.id)) this.pasted.answer();
        byId("pinned").textContent = "";
        this.update();
      });
    }
    byId("code")?.addEventListener("input", () => {
      this.form.fill(Number(byId("code").value));
      this.update();
    });
    byId("pin").addEventListener("click", () => this.pin());
    byId("reset").addEventListener("click", () => {
      this.form.reset();
      this.update();
    });
    addEventListener("hashchange", () => this.restore(location.hash));
    this.restore(location.hash);
  }

  /** @param {string} address */
  restore(address) {
    const stored = new URLSearchParams(address.slice(1));
    this.form.reset();
    this.kept.forEach((box, k) => (box.value = stored.get(box.id) ?? this.defaults[k]));
    for (const box of this.form.fields) if (stored.has(box.id)) this.form.touched.add(box.id);
    const pins = stored.getAll("pin").slice(0, MOST_PINS).map(pinFromText);
    this.pins = pins.filter((pin) => pin.texts.length === this.form.fields.length);
    this.pasted.answer();
    this.update();
  }

  remember() {
    const changed = this.kept.filter(
      (box, k) => box.value !== this.defaults[k] || this.form.touched.has(box.id),
    );
    const stored = new URLSearchParams(changed.map((box) => [box.id, box.value]));
    for (const pin of this.pins) stored.append("pin", pinAsText(pin));
    this.address.keep(stored);
  }

  /** The answer comes at once, and all that takes longer when the typing pauses. */
  update() {
    clearTimeout(this.timer);
    document.body.classList.add("stale");
    this.form.followMix();
    this.form.showHints();
    /** @type {{x: number[], asked: Asked} | undefined} */
    let found;
    const answer = orFault(() => {
      found = { x: readCase(this.form.texts), asked: readQuestions() };
      return answerOf(this.blend, found.x, found.asked);
    });
    const answered = Number.isFinite(answer.upper) ? found : undefined;
    this.showAnswer(answer, answered?.x);
    const early = answered?.asked.early ?? [];
    byId("given").textContent = early.length ? `, given ${earlyInWords(early)}` : "";
    byId("reminder").textContent = this.form.reminder;
    if (byId("code")) this.showCode(answered);
    this.timer = setTimeout(() => this.showRest(answered), 120);
    this.remember();
  }

  /** The list names the mix that the amounts are a batch of. @param {{x: number[], asked: Asked} | undefined} answered */
  showCode(answered) {
    const chosen = DATA.recipes[byId("code").value];
    if (
      chosen?.every((/** @type {any} */ text, /** @type {number} */ j) =>
        [null, this.form.texts[j]].includes(text),
      )
    )
      return;
    const where = answered && locate(answered.x, answered.asked);
    byId("code").value = where?.isBatch && this.form.touched.size ? where.mix : -1;
  }

  /** @param {Answer} answer @param {number[] | undefined} x */
  showAnswer(answer, x) {
    const { ratio, volume } = x ? proportions(x) : { ratio: NaN, volume: NaN };
    const numbers = { ...answer, w_b: ratio, volume };
    /** @type {Record<string, (value: number) => string>} */
    const forms = { chance_below: percent, w_b: (v) => fixed(v, 2), volume: (v) => fixed(v, 3) };
    for (const [name, value] of Object.entries(numbers)) {
      const output = byId(name);
      if (typeof value === "string" || !output) continue;
      output.textContent = Number.isFinite(value)
        ? (forms[name]?.(value) ?? fixed(value, DATA.places))
        : "–";
      output.dataset.value = Number.isFinite(value) ? value : "";
    }
    if (byId("kind")) byId("kind").textContent = answer.kind ? ` for a ${answer.kind}` : "";
    byId("warning").textContent = answer.warning;
    byId("warning").className = x ? "caution" : "caution fault";
    byId("pin").disabled = !x || this.pins.length >= MOST_PINS;
    const age = x?.[columnOf("age")] ?? NaN;
    byId("when").textContent = Number.isNaN(age) ? "" : `, at age ${plain(age)}`;
  }

  /** @param {{x: number[], asked: Asked} | undefined} answered */
  showRest(answered) {
    for (const id of ["ageing", "what-if", "nearest"]) byId(id)?.replaceChildren();
    if (answered) {
      const { x, asked } = answered;
      if (byId("ageing")) showCurve("ageing", this.blend, x, asked, columnOf("age"));
      showCurve("what-if", this.blend, x, asked, Number(byId("varied").value));
      showNearest(x, this.positions);
    }
    showPins(this.blend, this.pins, (pin) => {
      this.pins = this.pins.filter((other) => other !== pin);
      byId("pinned").textContent = "";
      this.update();
      byId("pin").focus();
    });
    document.body.classList.remove("stale");
  }

  pin() {
    const { early, source } = readQuestions();
    const number = 1 + Math.max(0, ...this.pins.map((pin) => Number(pin.name) || 0));
    this.pins = [...this.pins, { name: String(number), texts: this.form.texts, early, source }];
    byId("pinned").textContent = `Pinned as mix ${number}, under “Pinned mixes”.`;
    this.update();
  }
}

function start() {
  try {
    const blend = new Blend(DATA.model.blend);
    if (!reproduces(blend)) throw new Error("stored cases come out differently");
    new Calculator(blend);
    byId("status").hidden = true;
    byId("main").hidden = false;
  } catch (error) {
    byId("status").textContent = `${DATA.words.broken} (${error})`;
  }
}

// A large model takes seconds to open, so the page is painted first.
if (DATA.model.blend.process.errors.length > 1500) setTimeout(start, 50);
else start();
