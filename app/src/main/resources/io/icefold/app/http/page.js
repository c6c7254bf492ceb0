import { chart } from './chart.js';
import { bytes, clock, count, duration, element, percent } from './format.js';

const REFRESH_MILLIS = 2000;
const TONES = { running: 'good', starting: 'idle', held_back: 'warn', retrying: 'warn', stalled: 'bad', stopped: 'bad' };

const byId = (id) => document.getElementById(id);
const stateName = (table) => table.state.replace('_', ' ');
const badge = (tone, text) => element('span', `badge ${tone}`, text);
const notice = (tone, title, text) => element('p', `notice ${tone}`, element('strong', '', title), text);
const figures = (values) => Object.entries(values).map(([name, value]) =>
  element('div', '', element('dt', '', name), element('dd', '', value)));

let status;

function showHealth(tone, text, problem) {
  byId('health').replaceChildren(badge(tone, text));
  byId('trouble').textContent = problem ?? '';
  byId('trouble').hidden = !problem;
}

function showHeader() {
  const { tables, ready } = status;
  const problem = status.problem === status.chosen?.problem ? null : status.problem;
  const all = (field) => tables.map((table) => table[field]);
  const troubled = tables.filter((table) => TONES[table.state] === 'bad').length;
  if (troubled > 0) showHealth('bad', `${troubled} ${troubled === 1 ? 'table needs' : 'tables need'} attention`, problem);
  else showHealth(ready ? 'good' : 'warn', ready ? 'Healthy' : 'Not ready', problem);
  byId('totals').replaceChildren(...figures({
    Tables: String(tables.length),
    'Records per second': count(all('rate').reduce((sum, rate) => sum + rate, 0)),
    'Longest lag': duration(Math.max(0, ...all('lagMillis'))),
  }));
}

function line(table) {
  const running = table.state === 'running';
  const inexact = running && !table.exact;
  const link = element('a', `line ${inexact ? 'warn' : TONES[table.state]}`,
    element('span', 'name', table.name),
    element('span', 'rate', inexact ? 'inexact' : running ? count(table.rate) : stateName(table)),
    element('span', '', duration(table.lagMillis)));
  link.href = `#${encodeURIComponent(table.name)}`;
  link.title = table.name;
  if (table.name === status.chosen.name) link.setAttribute('aria-current', 'true');
  return link;
}

function showList() {
  byId('tables').hidden = status.tables.length < 2;
  const wanted = byId('filter').value.trim().toLowerCase();
  const lines = status.tables
    .filter((table) => `${table.name} ${stateName(table)}`.toLowerCase().includes(wanted))
    .map(line);
  const focused = document.activeElement.closest('a.line')?.href;
  byId('lines').replaceChildren(...(lines.length ? lines : [element('p', 'quiet', 'No table matches.')]));
  lines.find((link) => link.href === focused)?.focus({ preventScroll: true });
}

function summary(table) {
  const held = table.partitions.length;
  return element('section', 'card summary',
    element('div', 'title',
      element('h2', '', table.name),
      badge(TONES[table.state], stateName(table)),
      !table.exact && badge('warn', 'inexact')),
    element('p', 'quiet', `From ${table.topic}, ${held} ${held === 1 ? 'partition' : 'partitions'} on this instance`),
    element('dl', 'figures', ...figures({
      Lag: duration(table.lagMillis),
      'Last commit': table.lastCommit ? `${duration(status.now - table.lastCommit)} ago` : 'none yet',
      Rows: count(table.liveRows),
      Size: bytes(table.storedBytes),
      'Read bound used': percent(table.boundUsed),
      'Dead letters': count(table.deadLetters),
    })));
}

function notices(table) {
  return [
    table.problem && notice(TONES[table.state], table.state === 'stopped' ? 'Why it stopped' : 'What is wrong', table.problem),
    table.state === 'stalled' && notice('bad', 'Records are waiting, and nothing commits',
      'Look at this instance’s log, and at the catalog and the storage.'),
    table.state === 'held_back' && notice('warn', 'Waiting for compaction',
      'The table is at its read bound. Intake goes on when compaction has caught up.'),
    !table.exact && notice('warn', 'May differ from its source',
      `${table.inexact.join('\n')}\nCompare it with “icefold verify --source”, or rebuild it with “icefold resync”.`),
  ].filter((shown) => shown);
}

function charts({ history, bounds }) {
  return element('section', 'charts', ...[
    { title: 'Intake', series: { rate: 'records per second' } },
    { title: 'Lag', series: { lag: 'records not committed' } },
    { title: 'Files', series: { dataFiles: 'data', deleteFiles: 'delete' } },
    { title: 'Equality deletes', series: { equalityCommits: 'commits not folded' }, bound: bounds.equalityCommits },
    { title: 'Dead rows', series: { deadShare: 'of stored rows' }, bound: bounds.deadShare, format: percent },
    { title: 'Small files', series: { smallFiles: 'in the worst partition' }, bound: bounds.smallFiles },
  ].map((options) => chart(history, options)));
}

function compactions(table) {
  const row = (tag, cells) => element('tr', '', ...cells.map((cell) => element(tag, '', cell)));
  const rows = table.compactions.map((done) => row('td', [
    clock(done.at), done.action, done.reason, `${done.filesRemoved} → ${done.filesAdded}`,
    bytes(done.bytesWritten), duration(done.tookMillis),
  ]));
  return element('section', 'card compactions',
    element('h3', '', 'Recent compactions'),
    rows.length
      ? element('table', '', row('th', ['Time', 'Action', 'Reason', 'Files', 'Written', 'Took']), ...rows)
      : element('p', 'quiet', 'None by this instance yet.'));
}

function showDetail() {
  const table = status.chosen;
  byId('detail').replaceChildren(...(table
    ? [summary(table), ...notices(table), charts(table), compactions(table)]
    : [element('p', 'card quiet', 'This instance holds no table yet. Tables appear once their topics exist and Kafka has assigned it their partitions.')]));
}

async function refresh() {
  try {
    const response = await fetch(`status.json?${location.hash.slice(1)}`, { signal: AbortSignal.timeout(10_000) });
    status = await response.json();
  } catch {
    showHealth('bad', 'No answer', 'The instance does not answer. What is shown here is out of date.');
    return;
  }
  showHeader();
  showList();
  showDetail();
}

async function keepFresh() {
  // Redrawing would undo the selection of somebody who is copying an error message.
  if (!status || (!document.hidden && getSelection().isCollapsed)) await refresh();
  setTimeout(keepFresh, REFRESH_MILLIS);
}

addEventListener('hashchange', refresh);
byId('filter').addEventListener('input', showList);
keepFresh();
