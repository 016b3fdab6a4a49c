// What the controls beside the mix ask.

/** @param {string} selector @returns {HTMLInputElement[]} */
function controls(selector) {
  return /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(selector)]);
}

/** @param {number} chance */
function percent(chance) {
  if (Number.isNaN(chance)) return "";
  return chance < 0.001
    ? "under 0.1%"
    : chance > 0.999
      ? "over 99.9%"
      : `${fixed(100 * chance, chance < 0.1 || chance > 0.99 ? 1 : 0)}%`;
}

/** NaN for a blank. @param {HTMLInputElement | null} box @param {string[]} units @param {number[]} usual */
function numberIn(box, units = [], usual = []) {
  try {
    return box ? readNumber(box.value, units, usual) : NaN;
  } catch (error) {
    throw error instanceof Entry
      ? new Entry(`${box?.labels?.[0].textContent}: ${error.message.toLowerCase()}.`)
      : error;
  }
}

/** @param {string} id */
function strengthIn(id) {
  return numberIn(byId(id), [DATA.unit], [DATA.early.strongest / 100, 3 * DATA.early.strongest]);
}

function readLevelAndSpecified() {
  if (/^\s*[a-z]+\s*\d/i.test(byId("specified").value))
    throw new Entry("Specified: give the class's strength on the model's specimens as a number.");
  const [level, specified] = [numberIn(byId("level"), ["%"]), strengthIn("specified")];
  if (!(level >= 50 && level <= 99.9)) throw new Entry("The level is from 50 to 99.9 per cent.");
  if (DATA.strength && specified <= 0) throw new Entry("A strength must be positive.");
  return { level: level / 100, specified };
}

/** @returns {Asked} */
function readQuestions() {
  const early = [1, 2]
    .map((k) => ({
      age: numberIn(byId(`early-age-${k}`), DATA.inputs[columnOf("age")]?.units),
      value: strengthIn(`early-${k}`),
    }))
    .filter(({ value }) => !Number.isNaN(value));
  if (early.some(({ age }, k) => !(age > 0) || age === early[k + 1]?.age)) {
    throw new Entry("Each early result needs an age of its own.");
  }
  if (DATA.strength && early.some(({ value }) => value < 0)) {
    throw new Entry("A strength must be positive.");
  }
  return {
    source: Number(byId("source")?.value ?? DATA.source),
    ...readLevelAndSpecified(),
    early,
  };
}

/** @param {() => Answer} work @returns {Answer} */
function orFault(work) {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Entry)) throw error;
    return { prediction: NaN, lower: NaN, upper: NaN, chance_below: NaN, warning: error.message };
  }
}

/** Shows under a material's box why its value cannot be used. @param {"co2" | "price"} kind @param {number} k */
function factorOf(kind, k) {
  const box = byId(`${kind}-${k}`);
  let [factor, fault] = [NaN, ""];
  try {
    factor = readNumber(box.value);
  } catch (error) {
    fault = /** @type {Entry} */ (error).message;
  }
  if (kind === "price" && factor < 0) fault = "Cannot be negative";
  const [least, most] = DATA.materials[k].co2Range;
  if (kind === "co2" && (factor < least || factor > most)) {
    fault = "Not per kg. Is it per tonne?";
  }
  byId(`${kind}-${k}-fault`).textContent = fault;
  box.setAttribute("aria-invalid", String(Boolean(fault)));
  return fault ? NaN : factor;
}
