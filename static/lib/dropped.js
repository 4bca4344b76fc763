/** A file dropped anywhere on the dashboard opens in the import page, not in place of the dashboard. */
import { navigate } from "./location.js";
import { createStore } from "./store.js";

export const dropped = createStore(/** @type {File | null} */ (null));

export function catchDroppedFiles() {
  /** @param {DragEvent} event */
  const hasFiles = (event) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (hasFiles(event)) {
      event.preventDefault();
      dropped.set(event.dataTransfer?.files[0] ?? null);
      if (location.pathname !== "/import") {
        navigate("/import", {});
      }
    }
  });
}
