import { clock, count, element } from './format.js';

const SIZE = 100;

function shape(tag, attributes) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  return node;
}

/** The next of 1, 2, 5, 10, 20 and so on. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= value);
}

/** A card that draws some fields of the samples over time; `series` maps each to its caption. */
export function chart(samples, { title, series, bound, format = count }) {
  const fields = Object.keys(series);
  const [first, last] = [samples[0], samples.at(-1)];
  const peak = Math.max(...samples.flatMap((sample) => fields.map((field) => sample[field])));
  const top = bound ? Math.max(bound, peak) : roundUp(peak);
  const x = (sample) => (SIZE * (sample.at - first.at)) / Math.max(1, last.at - first.at);
  const y = (value) => SIZE - (SIZE * value) / top;

  const plot = shape('svg', {
    viewBox: `0 0 ${SIZE} ${SIZE}`,
    preserveAspectRatio: 'none',
    role: 'img',
    'aria-label': `${title}: at most ${format(peak)} since ${clock(first.at)}`,
  });
  const rule = (value, kind) => plot.append(shape('path', { class: kind, d: `M0,${y(value)}H${SIZE}` }));
  rule(0, 'grid');
  rule(top / 2, 'grid');
  rule(bound ?? top, bound ? 'bound' : 'grid');
  fields.forEach((field, index) => {
    const curve = `M${samples.map((sample) => `${x(sample)},${y(sample[field])}`).join('L')}`;
    plot.append(
      shape('path', { class: `area series-${index}`, d: `${curve}V${SIZE}H0Z` }),
      shape('path', { class: `curve series-${index}`, d: curve }),
    );
  });

  const values = fields.map((field, index) =>
    element('span', `series-${index}`, element('b', '', format(last[field])), series[field]));
  return element('figure', 'card chart',
    element('h3', '', title),
    element('div', 'values', ...values),
    element('div', 'axis top', bound ? `bound ${format(bound)}` : format(top)),
    plot,
    element('div', 'axis', element('span', '', clock(first.at)), element('span', '', clock(last.at))));
}
