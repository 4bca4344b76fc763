/** Asks for a page's slow answer at once, so that the server works while the other modules load. */
import { SLOW_READS, startReading } from "./lib/api.js";

const askedBy = SLOW_READS[location.pathname];
if (askedBy) {
  startReading(
    `/api${location.pathname}`,
    askedBy(Object.fromEntries(new URLSearchParams(location.search))),
  );
}
