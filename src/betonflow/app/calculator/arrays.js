// Numbers: the stored arrays, and the little linear algebra that reading them takes.

/** @typedef {ArrayLike<number> & Iterable<number>} Vector */

/**
 * A reviver for JSON.parse. An array of two dimensions becomes a list of rows.
 * @param {string} _ @param {any} value
 */
function revive(_, value) {
  if (value?.type !== "array") return value;
  const text = atob(value.bytes);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const all = new Float64Array(bytes.buffer);
  const [rows, width] = value.shape;
  return width === undefined ? all : listOf(rows, (i) => all.subarray(i * width, (i + 1) * width));
}

/** @template T @param {number} length @param {(i: number) => T} item */
function listOf(length, item) {
  return Array.from({ length }, (_, i) => item(i));
}

/** @param {number} count @param {(i: number) => number} term */
function sum(count, term) {
  let total = 0;
  for (let i = 0; i < count; i++) total += term(i);
  return total;
}

/** @param {number} value @param {number} low @param {number} high */
function clip(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** @param {Vector} values */
function last(values) {
  return values[values.length - 1];
}

/** @param {Float64Array} a @param {Float64Array} b @param {number} count */
function dot(a, b, count = a.length) {
  let p = 0,
    q = 0,
    r = 0,
    s = 0,
    i = 0;
  for (; i + 3 < count; i += 4) {
    p += a[i] * b[i];
    q += a[i + 1] * b[i + 1];
    r += a[i + 2] * b[i + 2];
    s += a[i + 3] * b[i + 3];
  }
  for (; i < count; i++) p += a[i] * b[i];
  return p + q + r + s;
}

/** @param {Float64Array} a @param {Float64Array} b */
function squaredDistance(a, b) {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += (a[i] - b[i]) * (a[i] - b[i]);
  return total;
}

/**
 * Solves L x = b in place, for as many entries as L has rows. Those before `from` are solved.
 * @param {Float64Array[]} L @param {Float64Array} b
 */
function substitute(L, b, from = 0) {
  for (let j = from; j < L.length; j++) b[j] = (b[j] - dot(L[j], b, j)) / L[j][j];
  return b;
}

/**
 * The same for four at once. Two rows of L are used at a time, so that each number that is read
 * from memory serves several products. L must have an even number of rows.
 * @param {Float64Array[]} L @param {Float64Array[]} sides
 */
function substituteFour(L, [a, b, c, d]) {
  for (let j = 0; j < L.length; j += 2) {
    const row = L[j],
      next = L[j + 1];
    let p = a[j],
      q = b[j],
      r = c[j],
      s = d[j];
    let t = a[j + 1],
      u = b[j + 1],
      v = c[j + 1],
      w = d[j + 1];
    for (let k = 0; k < j; k++) {
      const x = row[k],
        y = next[k],
        e = a[k],
        f = b[k],
        g = c[k],
        h = d[k];
      p -= x * e;
      q -= x * f;
      r -= x * g;
      s -= x * h;
      t -= y * e;
      u -= y * f;
      v -= y * g;
      w -= y * h;
    }
    a[j + 1] = (t - next[j] * (a[j] = p / row[j])) / next[j + 1];
    b[j + 1] = (u - next[j] * (b[j] = q / row[j])) / next[j + 1];
    c[j + 1] = (v - next[j] * (c[j] = r / row[j])) / next[j + 1];
    d[j + 1] = (w - next[j] * (d[j] = s / row[j])) / next[j + 1];
  }
}

/**
 * The Cholesky factor. Row i of the matrix is needed only as far as its diagonal.
 * @param {number} size @param {(i: number) => Float64Array} rowOf
 */
function cholesky(size, rowOf) {
  /** @type {Float64Array[]} */
  const L = [];
  for (let first = 0; first < size; first += 4) {
    const rows = listOf(Math.min(4, size - first), (k) => rowOf(first + k));
    if (rows.length === 4) substituteFour(L, rows);
    for (const row of rows) {
      const i = L.length;
      substitute(L, row, rows.length === 4 ? first : 0);
      row[i] = Math.sqrt(row[i] - dot(row, row, i));
      L.push(row);
    }
  }
  return L;
}

/**
 * Linear interpolation, level beyond the ends.
 * @param {number} x @param {Vector} xs @param {(i: number) => number} y
 */
function interpolate(x, xs, y) {
  if (x <= xs[0]) return y(0);
  if (x >= last(xs)) return y(xs.length - 1);
  let i = 0;
  while (xs[i + 1] <= x) i++;
  return y(i) + ((x - xs[i]) / (xs[i + 1] - xs[i])) * (y(i + 1) - y(i));
}

/**
 * The nearest values that run the axis's way, by pooling neighbours.
 * @param {number[]} values @param {{counts: Vector, direction: number}} axis
 */
function ordered(values, { counts, direction }) {
  /** @type {{mean: number, weight: number, size: number}[]} */
  const pools = [];
  values.forEach((mean, i) => {
    const pool = { mean, weight: counts[i], size: 1 };
    while (pools.length && direction * (pools[pools.length - 1].mean - pool.mean) > 0) {
      const [other] = pools.splice(-1);
      pool.mean += ((other.mean - pool.mean) * other.weight) / (pool.weight += other.weight);
      pool.size += other.size;
    }
    pools.push(pool);
  });
  return pools.flatMap((pool) => listOf(pool.size, () => pool.mean));
}
