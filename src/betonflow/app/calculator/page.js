// The page: reading its controls, and keeping the answer, the pins and the address up to date.

const MOST_PINS = 6;

/** The CO₂ and the cost, or what they lack. @param {number[]} x */
function footprint(x) {
  return ["co2", "price"].map((kind) => {
    const total = sum(DATA.materials.length, (k) => {
      const { column, role } = DATA.materials[k];
      const quantity =
        role === "water" && column === columnOf("water_binder_ratio")
          ? proportions(x).water
          : x[column];
      const factor = numberIn(byId(`${kind}-${k}`));
      if (kind === "co2" && (factor < DATA.factors[0] || factor > DATA.factors[1])) {
        throw new Entry(`${plain(factor)} cannot be kg of CO₂e per kg. Is it per tonne?`);
      }
      return quantity && quantity * DATA.kilograms * factor;
    });
    return Number.isNaN(total) ? "needs a factor" : fixed(total, kind === "co2" ? 0 : 2);
  });
}

class Calculator {
  /** @param {Blend} blend */
  constructor(blend) {
    this.blend = blend;
    this.fields = controls("#mix input, #mix select").filter((box) => box.id !== "source");
    this.kept = controls("main input, main select");
    /** @type {Float64Array[]} */
    this.positions = DATA.tested.mixes.map(located);
    /** @type {{name: string, texts: string[], early: Early[], source: number}[]} */
    this.pins = [];
    this.timer = 0;
    this.pasted = new Pasted(blend);
    for (const box of this.kept) box.addEventListener("input", () => this.update());
    for (const id of ["level", "specified"])
      byId(id).addEventListener("change", () => this.pasted.show());
    byId("pin").addEventListener("click", () => this.pin());
    byId("reset").addEventListener("click", () => {
      this.restore("");
      this.pasted.show();
    });
    addEventListener("hashchange", () => this.restore(location.hash));
    this.typical = this.kept.map((box) => box.value);
    this.restore(location.hash);
  }

  /** @param {string} address */
  restore(address) {
    const stored = new URLSearchParams(address.slice(1));
    this.kept.forEach((box, k) => (box.value = stored.get(box.id) ?? this.typical[k]));
    if (address) this.pins = [];
    for (const pin of stored.getAll("pin").slice(0, MOST_PINS)) {
      const [name, source, early, ...texts] = pin.split("\t");
      const results = (early ?? "")
        .split(" ")
        .filter(Boolean)
        .map((pair) => pair.split("=").map(Number));
      if (texts.length !== this.fields.length) continue;
      this.pins.push({
        name,
        texts,
        source: Number(source),
        early: results.map(([age, value]) => ({ age, value })),
      });
    }
    this.update();
  }

  remember() {
    const changed = this.kept.filter((box, k) => box.value !== this.typical[k]);
    const stored = new URLSearchParams(changed.map((box) => [box.id, box.value]));
    for (const { name, source, early, texts } of this.pins) {
      stored.append(
        "pin",
        [name, source, early.map((e) => `${e.age}=${e.value}`).join(" "), ...texts].join("\t"),
      );
    }
    history.replaceState(null, "", `#${stored}`);
  }

  /** The answer comes at once, and all that takes longer when the typing pauses. */
  update() {
    clearTimeout(this.timer);
    document.body.classList.add("stale");
    this.fields.forEach((box, j) => this.showHint(box, j));
    /** @type {{x: number[], asked: Asked} | undefined} */
    let found;
    const answer = orFault(() => {
      found = { x: readCase(this.fields.map((box) => box.value)), asked: readQuestions() };
      return answerOf(this.blend, found.x, found.asked);
    });
    const answered = Number.isFinite(answer.upper) ? found : undefined;
    this.showAnswer(answer, answered?.x);
    this.timer = setTimeout(() => this.showRest(answered), 120);
    this.remember();
  }

  /** @param {HTMLInputElement} box @param {number} j */
  showHint(box, j) {
    const [item, hint] = [DATA.inputs[j], byId(`hint-${j}`)];
    try {
      const outside = !item.levels && isOutside(j, readInput(item, box.value));
      [hint.textContent, hint.className] = [item.hint, outside ? "hint outside" : "hint"];
    } catch (error) {
      [hint.textContent, hint.className] = [/** @type {Entry} */ (error).message, "hint fault"];
    }
    box.setAttribute("aria-invalid", String(hint.classList.contains("fault")));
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
    this.showPins();
    document.body.classList.remove("stale");
  }

  pin() {
    const { early, source } = readQuestions();
    const number = 1 + Math.max(0, ...this.pins.map((pin) => Number(pin.name) || 0));
    this.pins = [
      ...this.pins,
      { name: String(number), texts: this.fields.map((box) => box.value), early, source },
    ];
    this.update();
  }

  showPins() {
    const priced = DATA.materials.length
      ? [`CO₂e (kg/${DATA.volume.unit})`, `Cost per ${DATA.volume.unit}`]
      : [];
    const names = ["", "Prediction", "Interval", "Chance below", ...priced, "w/b", "Early results"];
    names.push(...DATA.inputs.map((/** @type {any} */ item) => item.label));
    /** @type {Element[]} */
    const warnings = [];
    const columns = this.pins.map((pin) => {
      const remove = element(
        "button",
        { type: "button", "aria-label": `Remove mix ${pin.name}` },
        "×",
      );
      remove.addEventListener("click", () => {
        this.pins = this.pins.filter((other) => other !== pin);
        this.update();
        byId("pin").focus();
      });
      let cells = listOf(4 + priced.length, () => "");
      const { warning } = orFault(() => {
        const x = readCase(pin.texts);
        const found = answerOf(this.blend, x, {
          ...readQuestions(),
          early: pin.early,
          source: pin.source,
        });
        const [interval, { ratio }] = [
          `${fixed(found.lower, DATA.places)} to ${amount(found.upper)}`,
          proportions(x),
        ];
        const totals = priced.length ? footprint(x) : [];
        if (found.upper >= found.lower)
          cells = [
            amount(found.prediction),
            interval,
            percent(found.chance_below),
            ...totals,
            ratio ? fixed(ratio, 2) : "",
          ];
        return found;
      });
      if (warning) warnings.push(element("p", { class: "caution" }, `Mix ${pin.name}. ${warning}`));
      const early = pin.early.map((e) => `${amount(e.value)} at ${plain(e.age)}`).join(", ");
      return [element("span", {}, `Mix ${pin.name} `, remove), ...cells, early, ...pin.texts];
    });
    const rows = names.map((name, i) => [name, ...columns.map((column) => column[i])]);
    showTable(
      "pins",
      rows.filter((row) => row.slice(1).some(Boolean)),
    );
    byId("pin-warnings").replaceChildren(...warnings);
    byId("compare").classList.toggle("empty", !this.pins.length);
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
