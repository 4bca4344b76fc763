/** /roofline: how far each case is from the device's limit, and which lose the most time. */
import { useMemo } from "preact/hooks";
import { RooflineChart } from "../charts/roofline.js";
import { Meter } from "../charts/sparkline.js";
import { Badge, Origin } from "../components/badge.js";
import { Choice, FilterBox, SuiteChoice } from "../components/controls.js";
import { CopyButton } from "../components/copy-button.js";
import { Card, PageHead, Tabs, Tile } from "../components/layout.js";
import { Link } from "../components/link.js";
import { Empty, Loaded } from "../components/pending.js";
import { QueryForm } from "../components/query-form.js";
import { SelectorField } from "../components/selector-field.js";
import { Table, caseColumns, numberColumn, textColumn } from "../components/table.js";
import { useAnswer } from "../lib/api.js";
import { filterCases } from "../lib/filter.js";
import { counted, formatNumber, formatRate, formatShare, formatTime } from "../lib/format.js";
import { html } from "../lib/html.js";
import { urlOf } from "../lib/location.js";
import { profilePath } from "../lib/profile.js";
import { historyOf } from "../lib/selector.js";

/** @import { Column } from "../components/table.js" */
/** @import { DeviceUse, RoofCase, Roofline } from "../lib/hardware-types.js" */
/** @import { PageProps, Query, Target } from "../lib/types.js" */

const API_PATH = "/api/roofline";

/** @type {(cases: RoofCase[], targetOf: (subject: RoofCase) => Target | undefined) => Column<RoofCase>[]} */
const columnsOf = (cases, targetOf) => [
  numberColumn("rank", "#", (subject) => subject.rank, String, "quiet"),
  ...caseColumns(cases, targetOf),
  numberColumn("lost", "Time lost", (subject) => subject.time_lost_s, formatTime, "strong"),
  numberColumn("time", "Time", (subject) => subject.time_s, formatTime),
  {
    name: "rate",
    title: "Rate",
    style: "number",
    show: formatRate,
    sortKey: (subject) => subject.tflops ?? subject.bus_bytes_per_s,
  },
  numberColumn(
    "roofline",
    "Of the roofline",
    (subject) => subject.share_of_roofline,
    (share) => html`<${Meter} share=${share} text=${formatShare(share)} />`,
  ),
  numberColumn("peak", "Of the peak", (subject) => subject.share_of_peak, formatShare, "quiet"),
  textColumn("bound", "Bound by", (subject) => subject.bound),
  numberColumn("intensity", "FLOP/byte", (subject) => subject.flop_per_byte, formatNumber, "quiet"),
  {
    name: "flag",
    title: "Flag",
    show: ({ impossible }) => impossible && html`<${Badge} word="impossible" />`,
  },
  textColumn("note", "Note", (subject) => subject.impossible ?? subject.note, "quiet"),
  textColumn("config", "Config", (subject) => subject.config, "quiet"),
];

/** @param {{roofline: Roofline}} props */
function Totals({ roofline: { cases, time_s: timeS, time_lost_s: lostS } }) {
  /** @param {string} bound */
  const boundBy = (bound) => cases.filter((subject) => subject.bound === bound).length;
  const others = ["memory", "link"].filter(boundBy).map((bound) => `${boundBy(bound)} by ${bound}`);
  return html`
    <div class="tiles">
      <${Tile} title="Time taken" value=${formatTime(timeS)}>one call of each case<//>
      <${Tile} title="Time lost" value=${formatTime(lostS)}>
        ${timeS && lostS !== null && `${formatShare(lostS / timeS)} of it, against the roofline`}
      <//>
      <${Tile} title="Bound by compute" value=${counted(boundBy("compute"), "case")}>
        ${others.length > 0 ? `and ${others.join(", ")}` : "and none by memory"}
      <//>
    </div>
  `;
}

/** @param {{roofline: Roofline, cases: RoofCase[], targetOf: (subject: RoofCase) => Target | undefined, query: Query}} props */
function RoofCard({ roofline, cases, targetOf, query }) {
  const roofs = roofline.roofs.filter(({ dtype }) =>
    roofline.cases.some((subject) => subject.roof === dtype),
  );
  const roof =
    roofs.find(({ dtype }) => dtype === query.roof) ??
    roofs.find(({ dtype }) => dtype === roofline.cases[0].roof) ??
    roofs[0];
  const under = useMemo(
    () =>
      cases.filter(
        (subject) => subject.roof === roof?.dtype && subject.tflops && subject.flop_per_byte,
      ),
    [cases, roof],
  );
  if (!roof?.ridge_flop_per_byte) {
    return html`<p class="quiet">None of these cases does arithmetic in a type for which the profile has a roof, so there is no chart.</p>`;
  }
  const choices = roofs.map(({ dtype }) => [dtype, dtype]);
  const tools =
    roofs.length > 1 &&
    html`<${Tabs} label="Type" name="roof" query=${{ ...query, roof: roof.dtype }} choices=${choices} />`;
  return html`
    <${Card} title="Roofline" tools=${tools} caption="Numbers mark the cases that lose the most time. Choose a point for its history.">
      <${RooflineChart} roof=${roof} cases=${under} targetOf=${targetOf} />
    <//>
  `;
}

/** @param {{roofline: Roofline, query: Query}} props */
function RooflineView({ roofline, query }) {
  const { candidate, device, profile } = roofline;
  const [run, ...shards] = candidate.runs;
  /** @param {RoofCase} subject */
  const targetOf = (subject) =>
    run.id ? historyOf(shards.length > 0 ? run : run.id, subject) : undefined;
  const ranked = useMemo(
    () => roofline.cases.map((subject, position) => ({ ...subject, rank: position + 1 })),
    [roofline],
  );
  const cases = useMemo(
    () => filterCases(ranked, query.filter ?? "", (subject) => [subject.bound, subject.config]),
    [ranked, query.filter],
  );
  const columns = useMemo(() => columnsOf(ranked, targetOf), [ranked]);
  const commands = [device ? "gemmwatch device add" : "gemmwatch submit FILE --set device=MI300X"];
  return html`
    <p class="tools subject">
      <strong>${candidate.description}</strong><${Origin} origin=${run.origin} />
      ${profile && html`<${Link} path=${profilePath(profile)}>profile ${profile}<//>`}
    </p>
    ${
      profile
        ? html`
          <${Totals} roofline=${roofline} />
          <${RoofCard} roofline=${roofline} cases=${cases} targetOf=${targetOf} query=${query} />
          <${Card} title="Cases, by time lost" look="flush" tools=${html`<${FilterBox} query=${query} hint="memory m=512" />`}>
            <${Table} label="Cases" rows=${cases} columns=${columns} query=${query} sort="rank" />
          <//>`
        : html`
          <${Empty} title=${device ? `${device} has no profile` : "This run names no device"} commands=${commands}>
            A roofline takes a device's peaks. Choose another device above, or ${device ? "describe this one" : "name it when you post"}:
          <//>`
    }
  `;
}

/** @param {PageProps} props */
export function RooflinePage({ query }) {
  const devices = useAnswer("/api/devices");
  /** @type {DeviceUse[]} */
  const inUse = devices.data?.in_use ?? [];

  // Left open, it is the busiest device that has a roofline to show.
  const isOpen = !query.suite && !query.candidate && !query.device && !query.run;
  const [busiest] = inUse
    .filter(({ profile }) => profile)
    .sort((left, right) => right.run_count - left.run_count);
  const { suite, candidate, run, dtype } = query;
  const asked = { suite, candidate, run, dtype, device: isOpen ? busiest?.device : query.device };
  const answer = useAnswer(isOpen && !devices.data && !devices.error ? null : API_PATH, asked);
  return html`
    <${PageHead} title="Roofline"><${CopyButton} title="curl" url=${urlOf(API_PATH, { ...asked, format: "text" })} /><//>
    <${QueryForm} action="Show" clears=${["run"]}>
      <${SuiteChoice} query=${query} clears=${["candidate", "run", "filter"]} />
      <${Choice} label="Device" name="device" value=${asked.device} clears=${["candidate", "run"]}
        choices=${[["", "Any"], ...inUse.map(({ device }) => device)]} />
      <${SelectorField} label="Runs and cases" name="candidate" value=${candidate} suite=${suite} hint="the newest run, or pick" />
    <//>
    <${Loaded} answer=${answer}>
      ${(/** @type {Roofline} */ roofline) => html`<${RooflineView} roofline=${roofline} query=${query} />`}
    <//>
  `;
}
