/** Asks for a page's slow answer at once, so that the server works while the other modules load. */
import { SLOW_READS, startReading } from "./lib/api.js";

const slow = SLOW_READS[location.pathname];
if (slow) {
  startReading(slow.path, slow.askedBy(Object.fromEntries(new URLSearchParams(location.search))));
}
