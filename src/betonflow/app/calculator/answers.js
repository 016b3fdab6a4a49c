// What `betonflow predict` says of a case. Every sentence and threshold comes with the data.

/** @typedef {{age: number, value: number}} Early */
/** @typedef {{source: number, level: number, specified: number, early: Early[]}} Asked */
/** @typedef {{prediction: number, lower: number, upper: number, chance_below: number, warning: string, kind?: string}} Answer */

/** As Python rounds: an exact half goes to the even digit. @param {number} value @param {number} places */
function fixed(value, places) {
  const tie = /([02468])\.?50{19}$/.test(value.toFixed(places + 20));
  return (tie ? value * (1 - 1e-15) : value).toFixed(places).replace(/^-([0.]+)$/, "$1");
}

/** @param {number} value */
function amount(value) {
  return `${fixed(value, DATA.places)} ${DATA.unit}`.trimEnd();
}

/** @param {number} value */
function plain(value) {
  return Number.isNaN(value) ? "" : String(Number(value.toPrecision(6)));
}

/** @param {string} sentence @param {Record<string, string>} fields */
function filledIn(sentence, fields) {
  return sentence.replace(/\{(\w+)\}/g, (_, name) => fields[name]);
}

/** @param {string[]} items */
function listed(items, most = DATA.words.mostNamed) {
  const shown = items.slice(0, most);
  const end = items.length > most ? `${items.length - most} more` : shown.pop();
  return shown.length ? `${shown.join(", ")} and ${end}` : String(end);
}

/** @param {Vector} x */
function proportions(x) {
  const [water, binder] = [totalOf(x, ["water"]), totalOf(x, DATA.binders)];
  const known = binder > 0 && !Number.isNaN(water) && columnOf("water") >= 0;
  const ratio = known ? water / binder : (x[columnOf("water_binder_ratio")] ?? NaN);
  const wet = Number.isNaN(ratio * binder) ? water : ratio * binder;
  const { solids, water: each } = DATA.volume;
  const dry = sum(x.length, (j) => (solids[j] ? solids[j] * x[j] : 0));
  return { ratio, water: wet, volume: each ? dry + each * wet : NaN };
}

/** Why the mix cannot exist, and a remark on its volume. @param {Vector} x */
function judged(x) {
  const { words, possible, volume: about } = DATA;
  const { ratio, volume } = proportions(x);
  const lacks = [DATA.binders, ["water", "water_binder_ratio"]].flatMap((roles) => {
    const none =
      roles.some((/** @type {string} */ role) => columnOf(role) >= 0) &&
      totalOf(
        Array.from(x, (v) => v || 0),
        roles,
      ) === 0;
    const unknown = Number.isNaN(totalOf(x, roles));
    return [none && !unknown, none && unknown];
  });
  const lack = [...lacks, ratio < about.driest].findIndex(
    (found, k) => found && !possible.lacks[k],
  );
  if (lack >= 0) return { refusal: words.lacks[lack], remark: "" };
  const [low, high] = possible.volumes;
  if (!(volume < low - about.slack || volume > high + about.slack))
    return { refusal: "", remark: "" };
  const said = { volume: `${fixed(volume, 2)} ${about.unit}`, tested: about.tested };
  if (volume >= (1 - about.margin) * low && volume <= (1 + about.margin) * high) {
    return { refusal: "", remark: filledIn(words.oddVolume, said) };
  }
  const hint = Object.keys(about.hints).find(
    (h) => Math.abs(volume / about.hints[h] - 1) < about.near,
  );
  return { refusal: filledIn(words.impossibleVolume, said) + (hint ?? ""), remark: "" };
}

/** Its position among the tested mixes. @param {Vector} x */
function located(x) {
  return encode(
    DATA.domain.encoding,
    Array.from(DATA.domain.mix, (j) => x[j]),
  );
}

/** The input that differs most from the nearest tested mix, if that is far; else −1. @param {Vector} x */
function farIn(x) {
  const { mixes, reach, mix, encoding } = DATA.domain;
  const own = located(x);
  const squares = mixes.map((/** @type {Float64Array} */ other) => squaredDistance(own, other));
  const least = Math.min(...squares);
  const gaps = own.map((v, k) => Math.abs(v - mixes[squares.indexOf(least)][k]));
  return Math.sqrt(least) > reach + 1e-6
    ? mix[encoding.origin[gaps.indexOf(Math.max(...gaps))]]
    : -1;
}

/** @param {number} j @param {number} value */
function isOutside(j, value) {
  const { low, high } = DATA.domain;
  return !Number.isNaN(value) && !(value >= low[j] && value <= high[j]);
}

/** @param {Vector} x */
function cautions(x) {
  const far = farIn(x);
  /** @type {Record<string, (item: any, j: number) => string | false>} */
  const phrases = {
    beyond: (item, j) => !item.levels && isOutside(j, x[j]) && item.beyond,
    untested: (item, j) => item.untested?.[x[j]],
    far: (item, j) => j === far && item.name,
    imputed: (item, j) => Number.isNaN(x[j]) && item.name,
  };
  return Object.entries(phrases).flatMap(([kind, phrase]) => {
    const found = DATA.inputs.map(phrase).filter(Boolean);
    return found.length ? [`${DATA.words.openings[kind]} ${listed(found)}.`] : [];
  });
}

/** What is new about a case, as a position among the calibrations. @param {Located} where */
function noveltyOf({ isBatch, source }) {
  const { NEW_SOURCE, NEW_MIX, OWN_MIX, NEXT_BATCH } = DATA.novelty;
  if (isBatch) return NEXT_BATCH;
  if (source === DATA.source && source >= 0) return OWN_MIX;
  return source < 0 && DATA.sources.names.length ? NEW_SOURCE : NEW_MIX;
}

/**
 * The batch's forecast at each age, and remarks on its early results.
 * @param {Blend} blend @param {Vector} x @param {number[]} ages @param {Asked} asked
 */
function forecasts(blend, x, ages, asked) {
  const [{ level, specified, early }, where] = [asked, locate(x, asked)];
  const novelty = noveltyOf(where);
  const uncalibrated = moments(blend, where, ages, early, DATA.calibrations[novelty].unit);
  const { knots, half_widths, shape, strength, by_spread, power, kind } =
    DATA.calibrations[where.isBatch && early.length ? DATA.novelty.TESTED_BATCH : novelty];
  const score = interpolate(Math.log((1 + level) / (1 - level)), DATA.logOdds, (i) => shape[i]);
  const floored = (/** @type {number} */ value) => (strength ? Math.max(value, 0) : value);
  const found = uncalibrated.found.map(({ predicted: prediction, spread }) => {
    const scale = interpolate(prediction, knots, (i) => half_widths[i]) * (by_spread ? spread : 1);
    const root = prediction ** (1 / power);
    const [lower, upper] = [-score, score].map((z) => floored(root + z * scale) ** power);
    const gap = specified ** (1 / power) - root;
    const odds = Number.isNaN(gap)
      ? NaN
      : interpolate(Math.abs(gap) / Math.max(scale, 1e-12), shape, (i) => DATA.logOdds[i]);
    return {
      prediction,
      lower,
      upper,
      chance_below: 1 / (1 + Math.exp(-Math.sign(gap) * odds)),
      kind,
    };
  });
  const remarks = early.flatMap(({ age, value }, i) => {
    const { expected, score } = uncalibrated.results[i];
    const said = {
      age: plain(age),
      found: amount(value),
      expected: amount(expected),
      tested: DATA.early.testedAges,
    };
    return [
      isOutside(columnOf("age"), age) && filledIn(DATA.words.untestedAge, said),
      Math.abs(score) > DATA.early.flagged && filledIn(DATA.words.surprise, said),
    ];
  });
  return { found, remarks, where };
}

/** @param {Blend} blend @param {Vector} x @param {Asked} asked @returns {Answer} */
function answerOf(blend, x, asked) {
  const verdict = judged(x);
  const tooStrong = asked.early.findLast(({ age, value }) => {
    if (!(DATA.strength && value > DATA.early.strongest)) return false;
    const [usual] = moments(blend, locate(x, { source: DATA.source }), [age], [], 1).found;
    return value > DATA.early.unbelievable * usual.predicted;
  });
  const refusal =
    (DATA.onlyKnownMixes && !locate(x, asked).isBatch && DATA.words.unknownMix) ||
    verdict.refusal ||
    (tooStrong && filledIn(DATA.words.tooStrong, { found: amount(tooStrong.value) }));
  if (refusal)
    return { prediction: NaN, lower: NaN, upper: NaN, chance_below: NaN, warning: refusal };
  const { found, remarks, where } = forecasts(blend, x, [x[columnOf("age")] ?? NaN], asked);
  // A batch is judged by its recipe, since its weights may lie a little outside the range.
  // What was measured on it is judged as given, and a blank stands for the mix's usual value.
  const definesMix = (/** @type {number} */ j) => DATA.domain.mix.includes(j);
  const asJudged = where.x.map((value, j) =>
    (definesMix(j) ? !where.isBatch || isOutside(j, value) : !Number.isNaN(x[j])) ? x[j] : value,
  );
  return {
    ...found[0],
    warning: [...cautions(asJudged), verdict.remark, ...remarks].filter(Boolean).join(" "),
  };
}

/** Whether the cases that Python answered come out the same here. @param {Blend} blend */
function reproduces(blend) {
  return DATA.checks.every((/** @type {any} */ { x, asked, numbers, warning }) => {
    const found = answerOf(blend, x, asked);
    const ours = [found.prediction, found.lower, found.upper, found.chance_below];
    const same = ours.every(
      (v, k) => Math.abs(v - numbers[k]) <= 1e-5 * (Math.abs(numbers[k]) + 1e-3),
    );
    return same && found.warning === warning;
  });
}
