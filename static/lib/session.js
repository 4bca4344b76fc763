/** The token. It travels in a header and never in a cookie, so no other site can spend it. */
import { createStore, saved } from "./store.js";

const SAVED_AS = "gemmwatch.token";

export const token = createStore(saved.read(SAVED_AS));

/** Whom the company's proxy has signed in. */
export const person = createStore(/** @type {string | null} */ (null));

export const signOutCount = createStore(0);

/** Set when a read is refused: the server or the project is private. */
export const lock = createStore(/** @type {{wasRefused: boolean} | null} */ (null));

/** Set while a write waits for a token. */
export const prompt = createStore(
  /** @type {{wasRefused: boolean, lack?: string, settle: (isGiven: boolean) => void} | null} */ (
    null
  ),
);

/**
 * @param {string} text
 * @param {boolean} lasts
 */
export function signIn(text, lasts) {
  saved.write(SAVED_AS, text, { lasts });
  token.set(text);
  lock.set(null);
}

export function signOut() {
  saved.write(SAVED_AS, null);
  token.set(null);
  signOutCount.set(signOutCount.get() + 1);
}

/**
 * @param {boolean} wasRefused
 * @param {string} [lack] why the token that is held, though valid, will not do
 * @returns {Promise<boolean>} whether one was given
 */
export function askForToken(wasRefused, lack) {
  return new Promise((resolve) => {
    /** @param {boolean} isGiven */
    function settle(isGiven) {
      prompt.set(null);
      resolve(isGiven);
    }
    prompt.set({ wasRefused, lack, settle });
  });
}
