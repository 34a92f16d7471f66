import { median, formatCount } from './report.js';

const [WIDTH, LEFT, RIGHT, TOP, ROW] = [760, 230, 80, 48, 34];

/**
 * Draws a bar for each median and a line for its range. The names are the benchmark's own, so nothing needs escaping.
 */
export function barChart(title: string, results: Map<string, number[]>): string {
  const rows = [...results].sort(([, a], [, b]) => median(b) - median(a));
  const scale = (WIDTH - LEFT - RIGHT) / Math.max(...rows.flatMap(([, values]) => values));
  const x = (value: number) => Math.round(LEFT + value * scale);
  const height = TOP + rows.length * ROW + 12;
  const bars = rows.map(([name, values], at) => {
    const y = TOP + at * ROW;
    const [low, high, middle] = [Math.min(...values), Math.max(...values), median(values)];
    const colour = name.startsWith('Tailrace') ? '#0b7285' : '#adb5bd';
    return [
      `<text x="${LEFT - 10}" y="${y + 17}" text-anchor="end">${name}</text>`,
      `<rect x="${LEFT}" y="${y}" width="${Math.max(1, x(middle) - LEFT)}" height="24" fill="${colour}"/>`,
      `<path d="M${x(low)} ${y + 12}H${x(high)}" stroke="#212529"/>`,
      `<text x="${x(high) + 8}" y="${y + 17}">${formatCount(middle)}</text>`,
    ].join('');
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" font-family="sans-serif" font-size="14" fill="#212529">`,
    `<title>${title}</title><rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    `<text x="16" y="28" font-weight="bold">${title}</text>`,
    ...bars,
    '</svg>\n',
  ].join('\n');
}
