// The effects around the blend: known mixes, the plant's level, and a batch's early results.
// It follows models/hierarchy/, whose files have the explanations.

/** @typedef {{x: number[], source: number, mix: number, isBatch: boolean, effect: number, variance: number}} Located */

/** @param {number} value @param {number} effect */
function shifted(value, effect) {
  return IS_LOG ? value * Math.exp(effect) : value + effect;
}

/** @param {number} value @param {number} expected */
function residual(value, expected, floor = 1e-300) {
  return IS_LOG ? Math.log(Math.max(value / Math.max(expected, 1e-300), floor)) : value - expected;
}

/** The sum of squared gaps to each known mix's dry amounts; infinite beyond tolerance. @param {Vector} x */
function distancesToMixes(x) {
  const { recipes, dry, tolerances } = DATA.model.mixes;
  const filled = (/** @type {number} */ value) => (Number.isNaN(value) ? -1 : value);
  return listOf(recipes.length, (m) => {
    const gaps = Array.from(
      dry,
      (j, k) => Math.abs(filled(x[j]) - filled(recipes[m][j])) / tolerances[m][k],
    );
    return Math.max(0, ...gaps) <= 1 ? sum(gaps.length, (k) => gaps[k] ** 2) : Infinity;
  });
}

/** @param {Vector} given @param {{source: number}} named @returns {Located} */
function locate(given, named) {
  const { mixes } = DATA.model;
  const distances = mixes ? distancesToMixes(given) : [];
  const mix = Math.min(...distances) < Infinity ? distances.indexOf(Math.min(...distances)) : -1;
  const found = { x: Array.from(given), source: named.source, mix, isBatch: false, effect: 0 };
  for (const j of mixes?.measured ?? []) found.x[j] = mixes.recipes[0][j];
  if (mix >= 0) {
    const { recipes, water_band, encoding, measured, usual, slopes } = mixes;
    const waterAbove = (/** @type {number} */ m) =>
      Math.log(proportions(given).ratio / proportions(recipes[m]).ratio);
    const ratio = waterAbove(mix);
    const water = Number.isFinite(ratio) ? ratio : 0;
    const within = clip(water, -water_band, water_band);
    found.x = found.x.map((value, j) => {
      const { role } = DATA.inputs[j];
      if (role === "age") return value;
      return recipes[mix][j] * (DATA.waters.includes(role) ? Math.exp(water - within) : 1);
    });
    const readings = Array.from(measured, (j) => given[j]);
    const encoded = encoding ? encode(encoding, readings) : [];
    const ofReadings = sum(encoded.length, (k) =>
      Number.isNaN(readings[encoding.origin[k]])
        ? 0
        : (clip(encoded[k], -4, 4) - usual[mix][k]) * slopes[k + 1],
    );
    found.effect = within * slopes[0] + ofReadings;
    found.isBatch =
      water === within ||
      distances.some((d, m) => d < Infinity && !(Math.abs(waterAbove(m)) > water_band));
    found.source = mixes.sources[mix];
  }
  const level = DATA.levels.findLast(
    (/** @type {any} */ own) => own.source < 0 || own.source === found.source,
  );
  return { ...found, variance: level?.variance ?? 0 };
}

/** A test's own variance. @param {AtAge} test */
function ownVariance({ days, mean }) {
  const { scatter } = DATA.model;
  const sd = interpolate(Math.log1p(days), scatter.days.map(Math.log1p), (k) => scatter.tests[k]);
  return (scatter.from_register ? sd : sd / Math.max(rootSlope(mean), 1e-12)) ** 2;
}

/**
 * Conditions a batch on its early results, for each size of fault.
 * Returns a function that gives a target's posterior shift and variance.
 * @param {AtAge[]} tests @param {number[]} residuals @param {(a: AtAge, b: AtAge) => number} joint
 */
function conditioned(tests, residuals, joint) {
  const [rules, n] = [DATA.early, tests.length];
  const weight = (/** @type {AtAge} */ test) =>
    (DATA.usual.days / clip(test.days, 0.25, DATA.usual.days)) ** rules.fading;
  const fault = (/** @type {AtAge} */ a, /** @type {AtAge} */ b) =>
    weight(a) * weight(b) + (a === b ? rules.faultScatter ** 2 : 0);
  const usual = sum(n, (i) => joint(tests[i], tests[i])) / Math.max(n, 1);
  const components = Array.from(rules.faultSds, (/** @type {number} */ sd, k) => {
    const size = sd ** 2 * usual;
    const L = cholesky(n, (i) =>
      new Float64Array(i + 1).map(
        (_, c) => joint(tests[i], tests[c]) + size * fault(tests[i], tests[c]),
      ),
    );
    const whitened = substitute(L, Float64Array.from(residuals));
    const logWeight =
      Math.log(rules.faultChances[k]) -
      dot(whitened, whitened) / 2 -
      sum(n, (i) => Math.log(L[i][i]));
    return { size, L, whitened, logWeight };
  });
  const most = Math.max(...components.map((own) => own.logWeight));
  const weights = components.map((own) => Math.exp(own.logWeight - most));
  const mean = (/** @type {(k: number) => number} */ value) =>
    sum(weights.length, (k) => weights[k] * value(k)) / sum(weights.length, (k) => weights[k]);

  return (/** @type {AtAge} */ target) => {
    const least = tests.map(
      (test) => rules.leastLasting * Math.min(test.days / rules.fullBoundDays, 1),
    );
    const cross = tests.map((test) => joint(target, test));
    const lacking = tests.map((test, i) => Math.max(least[i] * joint(test, test) - cross[i], 0));
    const prior = joint(target, target) + 2 * sum(n, (i) => least[i] * lacking[i]);
    const parts = components.map(({ size, L, whitened }) => {
      const towards = substitute(
        L,
        new Float64Array(n).map((_, i) => cross[i] + lacking[i] + size * fault(target, tests[i])),
      );
      return {
        shift: dot(towards, whitened),
        variance: prior + size * fault(target, target) - dot(towards, towards),
      };
    });
    const shift = mean((k) => parts[k].shift);
    return { shift, variance: mean((k) => parts[k].variance + (parts[k].shift - shift) ** 2) };
  };
}

/**
 * The uncalibrated forecast of one batch at each of `ages`, and how its early results compare with
 * what was expected. `unit` is the true SD for a spread of 1.
 * @param {Blend} blend @param {Located} where @param {number[]} ages @param {Early[]} early @param {number} unit
 */
function moments(blend, where, ages, early, unit) {
  const [profile, { age, target }] = [blend.profile(where.x, where.source), blend.part];
  const expected = (/** @type {AtAge} */ test) =>
    shifted(test.mean * test.step ** target.power, where.effect);
  const tests = early.map((result) => profile.atAge(result.age));
  const shared = where.variance + DATA.model.scatter.batch ** 2;
  const joint = (/** @type {AtAge} */ a, /** @type {AtAge} */ b) =>
    profile.covariance(a, b) +
    shared +
    (a === b ? ownVariance(a) + 1e-12 * Number(tests.includes(a)) : 0);
  const residuals = tests.map(
    (test, i) => residual(early[i].value, expected(test), DATA.early.leastShare) / unit,
  );
  const posterior = conditioned(tests, residuals, joint);

  // Shift the curve of age, restore its guaranteed direction, and move each forecast with it.
  const knots = tests.length ? profile.atKnots() : [];
  const relative = knots.map(
    (knot) => residual(knot.mean, knots[0].mean) + unit * posterior(knot).shift,
  );
  const curve = ordered(relative, age).map((value) => shifted(knots[0].mean, value));
  const between = (/** @type {number} */ position, /** @type {(a: number) => number} */ value) =>
    interpolate(position, age.knots, (a) => value(a) ** (1 / target.power)) ** target.power;
  const found = ages.map(profile.atAge).map((test) => {
    const moved = tests.length
      ? residual(
          between(test.position, (a) => curve[a]),
          between(test.position, (a) => knots[a].mean),
        )
      : 0;
    const predicted = shifted(expected(test), moved);
    return {
      predicted,
      spread: rootSlope(predicted) * Math.sqrt(Math.max(posterior(test).variance, 0)),
    };
  });
  const results = tests.map((test, i) => ({
    expected: expected(test),
    score: residuals[i] / Math.sqrt(joint(test, test)),
  }));
  return { found, results };
}
