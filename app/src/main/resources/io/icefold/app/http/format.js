/** Builds an element. Strings become text nodes, so no name or message is ever read as HTML. */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child));
  return node;
}

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const count = (value) => compact.format(Math.round(value * 10) / 10);

export const percent = (share) => `${Math.round(share * 100)}%`;

export const clock = (millis) => new Date(millis).toLocaleTimeString('en-GB');

export function bytes(value) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  const power = value < 1 ? 0 : Math.floor(Math.log2(value) / 10);
  return `${(value / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power]}`;
}

export function duration(millis) {
  if (millis <= 0) return '0 s';
  if (millis < 1000) return `${millis} ms`;
  if (millis < 120e3) return `${Math.round(millis / 1e3)} s`;
  if (millis < 7200e3) return `${Math.round(millis / 60e3)} min`;
  if (millis < 172800e3) return `${Math.round(millis / 3600e3)} h`;
  return `${Math.round(millis / 86400e3)} d`;
}
