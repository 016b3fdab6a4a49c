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

/** NaN for a blank. @param {HTMLInputElement | null} box */
function numberIn(box) {
  try {
    return box ? readNumber(box.value) : NaN;
  } catch (error) {
    throw error instanceof Entry
      ? new Entry(`${box?.labels?.[0].textContent}: ${error.message.toLowerCase()}.`)
      : error;
  }
}

/** @returns {Asked} */
function readQuestions() {
  const [level, specified] = [numberIn(byId("level")), numberIn(byId("specified"))];
  if (!(level >= 50 && level <= 99.9)) throw new Entry("The level is from 50 to 99.9 per cent.");
  const early = [1, 2]
    .map((k) => ({ age: numberIn(byId(`early-age-${k}`)), value: numberIn(byId(`early-${k}`)) }))
    .filter(({ value }) => !Number.isNaN(value));
  if (early.some(({ age }, k) => !(age > 0) || age === early[k + 1]?.age)) {
    throw new Entry("Each early result needs an age of its own.");
  }
  if (DATA.strength && (specified <= 0 || early.some(({ value }) => value < 0))) {
    throw new Entry("A strength must be positive.");
  }
  return {
    source: Number(byId("source")?.value ?? DATA.source),
    level: level / 100,
    specified,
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
