import { escapeControls } from '@tailrace/core/internal';
import type { Difference, Report } from '@tailrace/mirror';
import { toExtendedJson } from '@tailrace/mongodb';
import { membersOf } from './members.js';
import { formatCount } from './format.js';

const SHOWN = 20;
const COUNTS = ['checked', 'missing', 'extra', 'different', 'changing', 'repaired'] as const;

const idOf = ({ key }: Difference) => escapeControls(membersOf(toExtendedJson(key)).get('_id')!);

/** For people: the first differences, and then the verdict. */
export function reportLines(report: Report): string[] {
  const lines = report.sample.slice(0, SHOWN).map((each) => `${each.kind.padEnd('different'.length)}  ${idOf(each)}`);
  const more = report.missing + report.extra + report.different - lines.length;
  if (more > 0) lines.push(`and ${formatCount(more)} more`);
  const counts = COUNTS.filter((name) => name === 'checked' || report[name] > 0);
  const summary = counts.map((name) => `${formatCount(report[name])} ${name}`).join(', ');
  return [...lines, `${report.equal ? 'The copy is equal' : 'The copy differs'}: ${summary}.`];
}

/** For programs: one line of Extended JSON. */
export function reportJson({ sample, ...rest }: Report): string {
  const differences = sample.map((each) => `{"kind":"${each.kind}","id":${idOf(each)}}`);
  return `${JSON.stringify(rest).slice(0, -1)},"sample":[${differences.join(',')}]}`;
}
