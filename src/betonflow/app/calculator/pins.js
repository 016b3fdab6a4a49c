// The mixes that are pinned for comparison.

const MOST_PINS = 6;

/** @typedef {{name: string, texts: string[], early: Early[], source: number}} Pin */

/** @param {Pin} pin */
function pinAsText({ name, source, early, texts }) {
  return [name, source, early.map((e) => `${e.age}=${e.value}`).join(" "), ...texts].join("\t");
}

/** @param {string} text @returns {Pin} */
function pinFromText(text) {
  const [name, source, results = "", ...texts] = text.split("\t");
  const pairs = results
    .split(" ")
    .filter(Boolean)
    .map((pair) => pair.split("=").map(Number));
  return {
    name,
    texts,
    source: Number(source),
    early: pairs.map(([age, value]) => ({ age, value })),
  };
}

/** @param {Early[]} early */
function earlyInWords(early) {
  return early.map((e) => `${amount(e.value)} at age ${plain(e.age)}`).join(" and ");
}

/** A mix's total of one kind of factor. A factor matters only if the mix has that material. @param {number[]} x @param {number[]} factors */
function total(x, factors) {
  return sum(factors.length, (k) => {
    const { column, role } = DATA.materials[k];
    const isRatio = role === "water" && column === columnOf("water_binder_ratio");
    const quantity = isRatio ? proportions(x).water : x[column];
    return quantity && quantity * DATA.kilograms * factors[k];
  });
}

/** @param {Blend} blend @param {Pin[]} pins @param {(pin: Pin) => void} remove */
function showPins(blend, pins, remove) {
  const kinds = /** @type {("co2" | "price")[]} */ (DATA.materials.length ? ["co2", "price"] : []);
  const factors = kinds.map((kind) => listOf(DATA.materials.length, (k) => factorOf(kind, k)));
  const priced = [`CO₂e (kg/${DATA.volume.unit})`, `Cost per ${DATA.volume.unit}`].slice(
    0,
    kinds.length,
  );
  const names = [
    "",
    "Mix code",
    "Prediction",
    "Interval",
    "Chance below",
    ...priced,
    "w/b",
    "Early results",
  ];
  names.push(...DATA.inputs.map((/** @type {any} */ item) => item.label));
  /** @type {Element[]} */
  const warnings = [];
  const columns = pins.map((pin) => {
    const button = element(
      "button",
      { type: "button", "aria-label": `Remove mix ${pin.name}` },
      "×",
    );
    button.addEventListener("click", () => remove(pin));
    let [forecast, sums] = [listOf(3, () => ""), listOf(priced.length + 1, () => "")];
    let code = "";
    const { warning } = orFault(() => {
      const x = readCase(pin.texts);
      const [{ ratio }, totals] = [proportions(x), factors.map((own) => total(x, own))];
      const { isBatch, mix } = locate(x, pin);
      code =
        DATA.codes.find((/** @type {[string, number]} */ own) => isBatch && own[1] === mix)?.[0] ??
        "";
      sums = [
        ...totals.map((value, k) => (Number.isNaN(value) ? "needs a factor" : fixed(value, 2 * k))),
        ratio ? fixed(ratio, 2) : "",
      ];
      const found = answerOf(blend, x, {
        ...readLevelAndSpecified(),
        early: pin.early,
        source: pin.source,
      });
      if (found.upper >= found.lower) {
        forecast = [
          amount(found.prediction),
          `${fixed(found.lower, DATA.places)} to ${amount(found.upper)}`,
          percent(found.chance_below),
        ];
      }
      return found;
    });
    if (warning) warnings.push(element("p", { class: "caution" }, `Mix ${pin.name}. ${warning}`));
    return [
      element("span", {}, `Mix ${pin.name} `, button),
      code,
      ...forecast,
      ...sums,
      earlyInWords(pin.early),
      ...pin.texts,
    ];
  });
  const rows = names.map((name, i) => [name, ...columns.map((column) => column[i])]);
  showTable(
    "pins",
    rows.filter((row) => row.slice(1).some(Boolean)),
  );
  byId("pin-warnings").replaceChildren(...warnings);
  byId("compare").classList.toggle("empty", !pins.length);
}
