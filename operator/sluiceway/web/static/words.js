// Times, amounts and names, as a person would write them. `now` is the time of the view, so a stale one stands still.

export function duration(seconds) {
  let left = Math.max(0, Math.round(seconds));
  const parts = [];
  for (const [unit, length] of [["d", 86400], ["h", 3600], ["m", 60], ["s", 1]]) {
    const count = Math.floor(left / length);
    left %= length;
    if (count || parts.length) parts.push(count ? count + unit : "");
  }
  return parts.slice(0, 2).join("") || "0s";
}

export const between = (from, to) => (Date.parse(to) - Date.parse(from)) / 1000;
export const fromNow = (now, time) => (between(now, time) < 1 ? "now" : `in ${duration(between(now, time))}`);

export function clock(time) {
  const moment = new Date(time);
  return moment.toDateString() === new Date().toDateString() ? moment.toLocaleTimeString() : moment.toLocaleString();
}

export function timing(view, row) {
  const start = row.estimatedStart;
  if (start?.time) return `starts ${fromNow(view.time, start.time)}`;
  if (start) return start.basis === view.estimating ? "estimating…" : "start unknown";
  if (row.readyBy) return `evicted ${fromNow(view.time, row.readyBy)}`;
  return row.endsBy && `≤ ${duration(between(view.time, row.endsBy))} left`;
}

export const number = (count) => count.toLocaleString("en");
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const nameOf = (row) => row.job ?? `workload/${row.name}`;
export const amounts = (sizes) => Object.entries(sizes).map(([name, size]) => `${size.text} ${name}`).join(", ");
export const requestsOf = (row) => amounts(row.requests);
export const shortResource = (resource) => resource.split("/").pop();

export function listed(names, most = 5) {
  const shown = names.length > most ? [...names.slice(0, most), `${names.length - most} more`] : names;
  return new Intl.ListFormat("en-GB").format(shown);
}
