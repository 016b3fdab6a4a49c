// The page's address, which keeps the case, the pins and the factors for a reload or a bookmark.

// Safari allows 100 changes of the address in 30 seconds.
const [MOST_CHANGES, CHANGES_WITHIN_MS] = [80, 30000];

class Address {
  constructor() {
    /** @type {number[]} */
    this.changed = [];
    this.timer = 0;
  }

  /** @param {URLSearchParams} stored */
  keep(stored) {
    clearTimeout(this.timer);
    this.changed = this.changed.filter((time) => time > Date.now() - CHANGES_WITHIN_MS);
    if (this.changed.length >= MOST_CHANGES) {
      this.timer = setTimeout(() => this.keep(stored), 1000);
      return;
    }
    this.changed.push(Date.now());
    try {
      history.replaceState(null, "", `#${stored}`);
    } catch {
      // A page in an embedded frame may not change its address, and works without.
    }
  }
}
