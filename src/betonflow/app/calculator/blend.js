// Reads a blend of format 3. docs/model-file.md names its parts, and tests hold this to Python's.

const DATA = JSON.parse(document.getElementById("data")?.textContent ?? "", revive);

/** @typedef {{mix: number[], encoded: Float64Array, binders: number[], water: number}} Point */
/** @typedef {{position: number, days: number, mean: number, step: number, explained: Float64Array}} AtAge */

const IS_LOG = DATA.model.blend.target.power === 2;

/** What converts an SD on the link scale to one of the root. @param {number} value */
function rootSlope(value) {
  return IS_LOG ? Math.sqrt(value) / 2 : 1;
}

/** @param {Vector} x @param {string[]} roles */
function totalOf(x, roles) {
  return sum(x.length, (j) => (roles.includes(DATA.inputs[j].role) ? x[j] : 0));
}

/** @param {string} role */
function columnOf(role) {
  return DATA.inputs.findIndex((/** @type {any} */ item) => item.role === role);
}

/** @param {any} encoding @param {Vector} x */
function encode({ imputer, origin, level, centre, scale }, x) {
  return Float64Array.from(origin, (/** @type {number} */ j, k) => {
    const value = Number.isNaN(x[j]) ? imputer.fill[j] : x[j];
    return Number.isNaN(level[k]) ? (value - centre[k]) / scale[k] : Number(value === level[k]);
  });
}

/** @param {{smooth: boolean}} term @param {number} distance */
function matern({ smooth }, distance) {
  const r = Math.min(Math.sqrt(smooth ? 5 : 3) * Math.abs(distance), 50);
  return (1 + r + (smooth ? (r * r) / 3 : 0)) * Math.exp(-r);
}

class Process {
  /** @param {any} part */
  constructor(part) {
    this.part = part;
    const { mixes, mix_of_row, age_of_row, ages, water, sources } = part.tests;
    this.mixOf = Int32Array.from(mix_of_row);
    this.ageOf = Int32Array.from(age_of_row);
    /** @type {Float64Array[][]} */
    this.scaled = part.terms.map((/** @type {any} */ term) =>
      mixes.map((/** @type {Float64Array} */ mix) => mix.map((v, j) => v / term.lengths[j])),
    );
    /** @type {Float64Array[]} */
    let near = [];
    // Only the last tests, which have errors, reduce the variance. They are in the order of their mixes.
    const { errors } = part;
    const first = (this.first = this.mixOf.length - errors.length);
    this.factor = cholesky(errors.length, (i) => {
      const m = this.mixOf[first + i];
      if (!i || m !== this.mixOf[first + i - 1])
        near = this.wet(this.dry(mixes[m], sources[m], m + 1), water[m]);
      const row = this.covariance(near, ages[this.ageOf[first + i]], i + 1);
      row[i] += errors[i][0] ** 2;
      for (let k = i; k >= 0 && this.mixOf[first + k] === m; k--)
        row[k] += errors[i][1] * errors[k][1];
      return row;
    });
  }

  /**
   * Each term's correlation of a dry mix with the first `count` tested ones.
   * @param {Float64Array} encoded @param {number} source
   */
  dry(encoded, source, count = this.part.tests.mixes.length) {
    return this.scaled.map((mixes, t) => {
      const { lengths, local } = this.part.terms[t];
      const own = encoded.map((v, j) => v / lengths[j]);
      return new Float64Array(count).map((_, m) =>
        local && (source < 0 || source !== this.part.tests.sources[m])
          ? 0
          : matern(this.part.terms[t], Math.sqrt(squaredDistance(own, mixes[m]))),
      );
    });
  }

  /** @param {Float64Array[]} dry @param {number} water */
  wet(dry, water) {
    const { terms, tests } = this.part;
    return dry.map((own, t) =>
      own.map(
        (v, m) => v && v * matern(terms[t], (water - tests.water[m]) / terms[t].water_length),
      ),
    );
  }

  /** @param {number} t @param {number} age @returns {Float64Array} */
  byAge(t, age) {
    const { variance, age_length } = this.part.terms[t];
    return this.part.tests.ages.map(
      (/** @type {number} */ at) => variance * matern(this.part.terms[t], (age - at) / age_length),
    );
  }

  /** With the first `count` tests that have errors. @param {Float64Array[]} near @param {number} age */
  covariance(near, age, count = this.part.errors.length) {
    const [row, { first, mixOf, ageOf }] = [new Float64Array(count), this];
    near.forEach((byMix, t) => {
      const byAge = this.byAge(t, age);
      for (let i = 0; i < count; i++) row[i] += byMix[mixOf[first + i]] * byAge[ageOf[first + i]];
    });
    return row;
  }

  /** For each term, what each tested mix adds to the mean at this age. @param {number} age */
  pulls(age) {
    return this.scaled.map((mixes, t) => {
      const [byAge, pull] = [this.byAge(t, age), new Float64Array(mixes.length)];
      this.mixOf.forEach((m, i) => (pull[m] += this.part.weights[t][i] * byAge[this.ageOf[i]]));
      return pull;
    });
  }
}

class Blend {
  /** @param {any} part */
  constructor(part) {
    this.part = part;
    this.process = new Process(part.process);
    this.pulls = Array.from(part.age.knots, (age) => this.process.pulls(age));
    const width = part.process.encoding.imputer.fill.length;
    const at = (/** @type {number} */ j, /** @type {number} */ value) =>
      this.leaves(listOf(width + 2, (k) => (k === j ? value : NaN)));
    this.ageLeaves = Array.from(part.age.knots, (age) => at(width, age));
    this.waterLeaves = Array.from(part.water.knots, (water) => at(width + 1, water));
  }

  /** The bits of each tree's leaf that these features set. @param {number[]} values */
  leaves(values) {
    const { features, borders } = this.part.trees;
    const single = Float32Array.from(values);
    return new Int32Array(features.length).map((_, t) =>
      sum(features[t].length, (d) => (single[features[t][d]] > borders[t][d] ? 1 << d : 0)),
    );
  }

  /** @param {Vector} x @returns {Point} */
  point(x) {
    const { amounts, mix, lean } = this.part.features;
    const filled = Array.from(x, (v, j) => (Number.isNaN(v) ? amounts.imputer.fill[j] : v));
    const [w, ratio] = [columnOf("water"), columnOf("water_binder_ratio")];
    const implied = x[ratio] * totalOf(filled, DATA.binders);
    if (Number.isNaN(x[w]) && implied > 0) filled[w] = implied;
    const positive = filled.map((v) => Math.max(v, 0));
    const binders = DATA.binders.map((/** @type {string} */ role) => totalOf(positive, [role]));
    binders[0] += amounts.binder_pad;
    const binder = sum(binders.length, (k) => binders[k]);
    let wetness = DATA.usual.ratio;
    if (w >= 0) wetness = (totalOf(positive, ["water"]) + amounts.water_pad) / binder;
    else if (ratio >= 0) wetness = positive[ratio] + amounts.water_pad;
    const values = Array.from(mix.columns, (j, k) =>
      mix.bend[k] > 0 ? Math.asinh(filled[j] / mix.bend[k]) : filled[j],
    );
    mix.logged.forEach((/** @type {number} */ logged, /** @type {number} */ k) => {
      const above = positive.reduce((total, v, j) => total + v * mix.above[j][k], mix.pad_above[k]);
      const below = positive.reduce((total, v, j) => total + v * mix.below[j][k], mix.pad_below[k]);
      values.push(logged ? Math.log(above / below) : above / below);
    });
    const water = Math.log(wetness) - (lean[0] + lean[1] * Math.log(binder));
    return { mix: values, encoded: encode(this.part.process.encoding, values), binders, water };
  }

  /** @param {number} position */
  days(position) {
    return this.part.features.youngest + this.part.features.offset * Math.expm1(position);
  }

  /** The trend's root. @param {Point} point @param {number} water @param {number} days */
  trend({ encoded, binders }, water, days) {
    const { law, slopes, low, high } = this.part.trend;
    const { lean } = this.part.features;
    const binder = sum(binders.length, (k) => binders[k]);
    const [age, cement] = [Math.max(days, 1e-6) / DATA.usual.days, binders[0] / binder];
    const others = sum(law.k.length, (k) => (binders[k + 1] / binder) * law.k[k] * age ** law.h[k]);
    const wet = lean[0] + lean[1] * Math.log(binder) + water - Math.log(DATA.usual.ratio);
    const gain = (law.s + law.s_wet * wet) * (1 - age ** -0.5) + law.g * Math.log(age);
    const loss = law.b * (wet - Math.log(cement + others * (2 * cement) ** law.m));
    const rest = sum(slopes.length, (j) => clip(encoded[j], low[j], high[j]) * slopes[j]);
    return Math.exp((law.a + clip(gain - loss, -30, 5) + rest) / 2);
  }

  /** The ordered values at each knot of age. @param {Point} point @param {Float64Array[]} dry */
  curve(point, dry) {
    const { water, age, trees, target, trend, law_share } = this.part;
    const own = this.leaves(point.mix);
    const near = Array.from(water.knots, (knot) => this.process.wet(dry, knot));
    const values = this.pulls.map((pulls, a) => {
      const line = near.map((byMix, w) => {
        let total = trees.start + sum(pulls.length, (t) => dot(pulls[t], byMix[t]));
        const [aged, wet] = [this.ageLeaves[a], this.waterLeaves[w]];
        for (let t = 0; t < own.length; t++) total += trees.leaves[t][own[t] | aged[t] | wet[t]];
        if (!trend) return total;
        const root = this.trend(point, water.knots[w], this.days(age.knots[a]));
        return total + (law_share * (root - target.centre)) / target.scale;
      });
      const inOrder = ordered(line, water);
      return interpolate(point.water, water.knots, (w) => inOrder[w]);
    });
    return ordered(values, age);
  }

  /** What the law makes of the root beyond the knots. @param {Point} point @param {number} days */
  step(point, days) {
    const { beyond, water, age } = this.part;
    const [youngest, oldest] = [this.days(age.knots[0]), this.days(last(age.knots))];
    let total = -beyond.b * (point.water - clip(point.water, water.knots[0], last(water.knots)));
    for (const [s, g, from, to] of [
      [beyond.young_s, beyond.young_g, Math.min(days, youngest), youngest],
      [beyond.old_s, beyond.old_g, Math.max(days, oldest), oldest],
    ]) {
      const edge = Math.max(to, 1e-6);
      const at = Math.max(from, 1e-6, g < 0 ? edge / 4 : 0);
      total += s * DATA.usual.days ** 0.5 * (edge ** -0.5 - at ** -0.5) + g * Math.log(at / edge);
    }
    return Math.exp(Math.min(total, 10) / 2);
  }

  /**
   * A case's prior at any age. Covariances are on the link scale.
   * @param {Vector} x @param {number} source
   */
  profile(x, source) {
    const { features, target, age, process } = this.part;
    const [point, j] = [this.point(x), columnOf("age")];
    const dry = this.process.dry(point.encoded, source);
    const [curve, near] = [this.curve(point, dry), this.process.wet(dry, point.water)];
    /** @param {number} position @param {number} days @returns {AtAge} */
    const at = (position, days) => {
      const standardised = interpolate(position, age.knots, (a) => curve[a]);
      const root = standardised * target.scale + target.centre;
      const mean = (target.power === 1 ? root : Math.max(root, target.floor)) ** target.power;
      const explained = substitute(this.process.factor, this.process.covariance(near, position));
      return { position, days, mean, explained, step: this.step(point, days) };
    };
    return {
      atKnots: () => Array.from(age.knots, (knot) => at(knot, this.days(knot))),
      atAge: (/** @type {number} */ given) => {
        const known = Math.max(Number.isNaN(given) ? features.amounts.imputer.fill[j] : given, 0);
        const days = j < 0 ? DATA.usual.days : known * features.amounts.age_unit;
        const position = Math.log1p(Math.max((days - features.youngest) / features.offset, -0.99));
        return at(clip(position, age.knots[0], last(age.knots)), days);
      },
      covariance: (/** @type {AtAge} */ a, /** @type {AtAge} */ b) => {
        const { terms } = process;
        const gap = a.position - b.position;
        const prior = sum(
          terms.length,
          (t) => terms[t].variance * matern(terms[t], gap / terms[t].age_length),
        );
        const slopes = Math.max(rootSlope(a.mean), 1e-12) * Math.max(rootSlope(b.mean), 1e-12);
        const law =
          (target.power * DATA.extrapolationSd * Math.abs(1 - a.step)) / Math.max(a.step, 1);
        return (
          (target.scale ** 2 * (prior - dot(a.explained, b.explained))) / slopes +
          (a === b ? law ** 2 : 0)
        );
      },
    };
  }
}
