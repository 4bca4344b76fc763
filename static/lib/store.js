/** The little state that is not a view's, and so has no place in the URL. */
import { useLayoutEffect, useState } from "preact/hooks";

/**
 * @template T
 * @param {T} value
 */
export function createStore(value) {
  /** @type {Set<(value: T) => void>} */
  const listeners = new Set();
  return {
    get: () => value,
    /** @param {T} next */
    set(next) {
      value = next;
      listeners.forEach((listener) => listener(next));
    },
    /** The value, for a component that is to follow it. */
    use() {
      const [, setSeen] = useState(value);
      useLayoutEffect(() => {
        listeners.add(setSeen);
        return () => listeners.delete(setSeen);
      }, []);
      return value;
    },
  };
}

/** A browser may be set to refuse storage; what is saved then lasts until a reload. */
export const saved = {
  /** @param {string} name */
  read(name) {
    try {
      return sessionStorage.getItem(name) ?? localStorage.getItem(name);
    } catch {
      return null;
    }
  },
  /**
   * @param {string} name
   * @param {string | null} text
   * @param {{lasts?: boolean}} [options] `lasts` keeps it after the tab is closed
   */
  write(name, text, { lasts = true } = {}) {
    try {
      [sessionStorage, localStorage].forEach((storage) => storage.removeItem(name));
      if (text !== null) {
        (lasts ? localStorage : sessionStorage).setItem(name, text);
      }
    } catch {
      // See above.
    }
  },
};
